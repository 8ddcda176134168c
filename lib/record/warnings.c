#include "record/warnings.h"

enum { PLACES_WARNED_OF = 64 };

void warn_for_process(struct anchor *anchor, enum warning_code code)
{
    if (!anchor_has_profile(anchor))
        return;
    uint32_t *count = &region_header(&anchor->region)->warnings[code];
    if (load_relaxed(count) < INT32_MAX)
        fetch_and_add(count, 1);
}

static uint32_t copy_for_warning(struct recorder *recorder, struct name *name)
{
    return name ? names_copy_to_region(recorder->anchor, &recorder->thread->chunk, name,
                                       ROOM_FOR_ZONES)
                : 0;
}

void warn_for_thread(struct recorder *recorder, enum warning_code code, struct name *zone,
                     struct name *place)
{
    struct thread_record *thread = recorder->thread;
    struct region_warning wanted = {.count = 1,
                                    .next = thread->shared.first_warning,
                                    .code = code,
                                    .zone = copy_for_warning(recorder, zone),
                                    .file = copy_for_warning(recorder, place),
                                    .line = place ? place->line : 0};
    for (uint32_t offset = wanted.next; offset != 0;) {
        struct region_warning *known = REGION_AT(region_warning, recorder->base, offset);
        if (known->code == wanted.code && known->zone == wanted.zone &&
            known->file == wanted.file) {
            add_alone(&known->count, 1);
            return;
        }
        offset = known->next;
    }
    uint32_t offset = thread->warning_count < PLACES_WARNED_OF
                          ? recorder_allocate(recorder, sizeof wanted, ROOM_FOR_ESSENTIALS)
                          : 0;
    if (offset == 0) {
        warn_for_process(recorder->anchor, code);
        return;
    }
    thread->warning_count++;
    *REGION_AT(region_warning, recorder->base, offset) = wanted;
    store_release(&thread->shared.first_warning, offset);
}

void warnings_clear(struct recorder *recorder)
{
    for (uint32_t offset = recorder->thread->shared.first_warning; offset != 0;) {
        struct region_warning *warning = REGION_AT(region_warning, recorder->base, offset);
        store_relaxed(&warning->count, 0);
        offset = warning->next;
    }
}
