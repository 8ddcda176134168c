#include "record/warnings.h"

#include "record/state/open_zones.h"
#include "record/state/room.h"

#include <string.h>

enum { PLACES_WARNED_OF = 64 };

void warn_for_process(struct anchor *anchor, enum warning_code code)
{
    if (!anchor_has_profile(anchor))
        return;
    uint32_t *count = &region_header(&anchor->region)->warnings[code];
    if (load_relaxed(count) < INT32_MAX)
        fetch_and_add(count, 1);
}

static uint32_t copy_for_warning(struct anchor *anchor, struct region_chunk *chunk,
                                 struct name *name)
{
    return name ? names_copy_to_region(anchor, chunk, name, ROOM_FOR_ZONES) : 0;
}

/* A signal handler may do the same in the middle of this, hence the atomic changes. */
static void count_warning(struct recorder *recorder, struct region_chunk *chunk,
                          enum warning_code code, struct name *zone, struct name *place)
{
    struct anchor *anchor = recorder->anchor;
    struct thread_record *thread = recorder->thread;
    struct region_warning wanted = {.count = 1,
                                    .next = load_acquire(&thread->shared.first_warning),
                                    .code = code,
                                    .zone = copy_for_warning(anchor, chunk, zone),
                                    .file = copy_for_warning(anchor, chunk, place),
                                    .line = place ? place->line : 0};
    for (uint32_t offset = wanted.next; offset != 0;) {
        struct region_warning *known = REGION_AT(region_warning, recorder->base, offset);
        if (known->code == wanted.code && known->zone == wanted.zone &&
            known->file == wanted.file) {
            fetch_and_add(&known->count, 1);
            return;
        }
        offset = known->next;
    }
    uint32_t offset = thread->warning_count < PLACES_WARNED_OF
                          ? room_allocate(anchor, chunk, sizeof wanted, ROOM_FOR_ESSENTIALS)
                          : 0;
    if (offset == 0) {
        warn_for_process(anchor, code);
        return;
    }
    thread->warning_count++;
    struct region_warning *added = REGION_AT(region_warning, recorder->base, offset);
    *added = wanted;
    while (!compare_and_swap(&thread->shared.first_warning, &added->next, offset))
        continue;
}

void warn_for_thread(struct recorder *recorder, enum warning_code code, struct name *zone,
                     struct name *place)
{
    count_warning(recorder, &recorder->thread->chunk, code, zone, place);
}

void warn_in_open_zone(struct recorder *recorder, enum warning_code code)
{
    warn_for_thread(recorder, code, name_of_zone(recorder, innermost_zone(recorder)), NULL);
}

void warn_of_dropped_event(enum warning_code code)
{
    const struct recorder *recorder = this_recorder;
    if (recorder->anchor && !recorder->event.is_calling_back &&
        anchor_has_profile(recorder->anchor) &&
        (current_control_word(recorder) & CONTROL_RECORDING))
        warn_for_process(recorder->anchor, code);
}

static struct name *zone_of_origin(struct anchor *anchor, const struct zone_origin *origin)
{
    const struct module *module = origin->module;
    if (origin->site && created_zone_of_site(origin->site))
        return created_zone_of_site(origin->site);
    if (origin->site)
        return origin->site->name ? names_zone_of_site(anchor, origin->site) : NULL;
    /* An echo or a slow rule needs the symbol, which is not safe to look up here. */
    if (!module || anchor->settings.echo[0] || anchor->settings.slow_rules.count > 0)
        return NULL;
    return names_zone_of_code(anchor, module->name, origin->offset,
                              module->first_key + origin->offset, "");
}

void warn_of_reentrant_zone(struct recorder *recorder, const struct zone_origin *origin)
{
    struct anchor *anchor = recorder->anchor;
    /* Such a child may never return from the handler, and so never have a profile to say it. */
    if (recorder->fork.is_in_region_copy && !recorder->event.in_host_call &&
        anchor->unforked->dropped_before_start++ == 0)
        os_message("process %u was forked by a signal handler that interrupted lapse, so its "
                   "zones are dropped until the handler returns; fork outside the handler",
                   os_pid());
    if (recorder->event.in_host_call || !recorder_is_bound(recorder) ||
        recorder->thread->warning_count >= PLACES_WARNED_OF) {
        warn_for_process(anchor, WARNING_DROPPED_REENTRANT);
        return;
    }
    struct host_call call;
    host_call_start(recorder, &call);
    /* The interrupted event may be using the thread's other chunk. */
    count_warning(recorder, &recorder->thread->reentrant_chunk, WARNING_DROPPED_REENTRANT,
                  zone_of_origin(anchor, origin),
                  origin->site ? names_place_of_site(anchor, origin->site) : NULL);
    host_call_finish(recorder, &call);
}

static void warn_of_message(const char *text, void *context)
{
    struct recorder *recorder = context;
    warn_for_thread(recorder, WARNING_MESSAGE_WITHHELD,
                    names_zone_at_run_time(recorder->anchor, NULL, text, strlen(text)), NULL);
}

void warn_of_withheld_message(struct recorder *recorder)
{
    os_take_withheld_message(warn_of_message, recorder);
}

void warnings_clear(struct recorder *recorder)
{
    for (uint32_t offset = recorder->thread->shared.first_warning; offset != 0;) {
        struct region_warning *warning = REGION_AT(region_warning, recorder->base, offset);
        store_relaxed(&warning->count, 0);
        offset = warning->next;
    }
}
