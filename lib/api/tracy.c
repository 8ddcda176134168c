/* The public functions that only Tracy's macros call. */
#include "lapse_tracy.h"
#include "record/events/event.h"
#include "record/events/marks.h"
#include "record/hot_path.h"
#include "record/process/joining.h"
#include "record/process/named_fibers.h"
#include "record/stack/timekeeper.h"

#include <errno.h>
#include <string.h>

/* A place in the source, as a program describes it at run time. */
struct described_place {
    struct text name;
    struct text file;
    uint32_t line;
    bool is_function;
};

static bool name_has_text(const struct name *name, struct text text)
{
    return name && name->length == text.length && memcmp(name->text, text.bytes, text.length) == 0;
}

static bool is_zone_of_place(const struct name *zone, const struct described_place *place)
{
    if (!name_has_text(zone, place->name))
        return false;
    return place->is_function ? zone->kind == ZONE_FUNCTION && zone->line == place->line &&
                                    name_has_text(zone->file, place->file)
                              : zone->kind == ZONE_NAMED;
}

/* A lasting copy that ends in a zero, as a site's texts do. NULL without room. */
static const char *terminated_text(struct anchor *anchor, struct text text)
{
    const struct name *copy = names_module(anchor, text.bytes, text.length);
    return copy ? copy->text : NULL;
}

static struct name *find_zone_of_place(struct anchor *anchor, const struct described_place *place)
{
    lapse_site site = {.size = sizeof site,
                       .flags = LAPSE_SITE_FUNCTION_,
                       .file = terminated_text(anchor, place->file),
                       .line = place->line};
    if (!place->is_function) {
        names_place_of_site(anchor, &site);
        return names_zone_at_run_time(anchor, &site, place->name.bytes, place->name.length);
    }
    site.name = terminated_text(anchor, place->name);
    return site.name ? names_zone_of_site(anchor, &site) : anchor->overflow;
}

lapse_site *lapse_tracy_site(const char *name, size_t name_length, unsigned flags, const char *file,
                             size_t file_length, uint32_t line)
{
    /* Each call of such a zone comes here, and hashing its file would cost more than the zone. */
    static struct name *recent_zones[256];
    const struct described_place place = {{name ? name : "", name ? name_length : 0},
                                          {file ? file : "", file ? file_length : 0},
                                          line,
                                          (flags & LAPSE_SITE_FUNCTION_) != 0};
    uint64_t hash = hash_bytes(line, place.name.bytes, place.name.length);
    struct name **recent = &recent_zones[(hash >> 32) % COUNT_OF(recent_zones)];
    struct name *zone = load_acquire(recent);
    if (!is_zone_of_place(zone, &place)) {
        int host_errno = errno;
        struct anchor *anchor = anchor_get();
        zone = anchor ? find_zone_of_place(anchor, &place) : NULL;
        store_release(recent, zone);
        errno = host_errno;
    }
    return zone ? site_of_created_zone(zone) : NULL;
}

NEVER_INLINE void lapse_tracy_start_frame(const char *name)
{
    if (name && !hot_is_off(this_recorder))
        event_end_frame(name, STRETCH_PAUSE, CALLER_STACK());
}

void lapse_tracy_enter_fiber(const char *name)
{
    int host_errno = errno;
    struct anchor *anchor = name ? anchor_get() : NULL;
    lapse_fiber *fiber = anchor ? named_fiber_get(anchor, name) : NULL;
    if (anchor && !fiber)
        warn_for_process(anchor, WARNING_SWITCH_DROPPED);
    errno = host_errno;
    lapse_fiber_switch(fiber);
}

NEVER_INLINE int lapse_tracy_is_recording(void)
{
    struct recorder *recorder = this_recorder;
    if (hot_start(recorder, CALLER_STACK()))
        return hot_finish(recorder, recorder->hot_clock != HOT_CLOCK_OFF);
    recorder = event_start(CALLER_STACK(), NULL);
    if (!recorder)
        return 0;
    timekeeper_catch_up(recorder);
    bool is_recording = control_is_recording(&recorder->control);
    event_finish(recorder);
    return is_recording;
}

int64_t lapse_tracy_now_ns(void)
{
    return (int64_t)os_now_ns();
}
