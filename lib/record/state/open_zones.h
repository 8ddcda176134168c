/* The entries of a thread's stack. They are in the region, so a hung or killed program shows them.
 */
#ifndef LAPSE_RECORD_STATE_OPEN_ZONES_H
#define LAPSE_RECORD_STATE_OPEN_ZONES_H

#include "record/state/recorder.h"

/* Half of a region_u64. To read it as that spares the hot path a shift. */
typedef uint32_t __attribute__((may_alias)) region_half;

/* Zones that no macro opened. Begun zones need not nest with them. */
#define OPEN_CODE (OPEN_FUNCTION | OPEN_BLOCK)

/* How a zone will be recognised when it is closed. */
struct zone_handle {
    uint64_t address; /* of a scoped zone's variable, or a function's return address */
    uint32_t flags;
};

static ALWAYS_INLINE struct zone_handle scope_handle(uintptr_t scope)
{
    return (struct zone_handle){scope, 0};
}

/* A begun zone outlives its function. Its place, inverted, lies above every stack. */
static ALWAYS_INLINE struct zone_handle begun_handle(const void *place)
{
    return (struct zone_handle){~(uint64_t)(uintptr_t)place, OPEN_BEGUN};
}

/* What an end looks for. `function` is its __func__, or NULL if no jump can land there. */
static ALWAYS_INLINE struct zone_handle end_handle(const char *function)
{
    return (struct zone_handle){(uintptr_t)function, OPEN_BEGUN};
}

/* NULL if the zone has none, as with lapse_site_create. */
static ALWAYS_INLINE struct name *place_of_begun_zone(const struct region_open_zone *zone)
{
    return (struct name *)(uintptr_t)~zone->address;
}

static ALWAYS_INLINE uint32_t open_step(const struct region_open_zone *zone)
{
    return (uint32_t)zone->step_and_flags;
}

static ALWAYS_INLINE uint32_t open_flags(const struct region_open_zone *zone)
{
    return ((const region_half *)&zone->step_and_flags)[1];
}

static ALWAYS_INLINE void set_open_zone(struct region_open_zone *zone, uint32_t step,
                                        uint32_t flags)
{
    store_release(&zone->step_and_flags, (uint64_t)flags << 32 | step);
}

static ALWAYS_INLINE void add_open_flags(struct region_open_zone *zone, uint32_t flags)
{
    set_open_zone(zone, open_step(zone), open_flags(zone) | flags);
}

static ALWAYS_INLINE int32_t skipped_begins(const struct region_open_zone *zone)
{
    return (int32_t)(open_flags(zone) / OPEN_SKIPPED_BEGIN);
}

static ALWAYS_INLINE void add_skipped_begins(struct region_open_zone *zone, int32_t count)
{
    set_open_zone(zone, open_step(zone), open_flags(zone) + (uint32_t)count * OPEN_SKIPPED_BEGIN);
}

static ALWAYS_INLINE struct region_open_zone *innermost_zone(const struct recorder *recorder)
{
    return REGION_AT(region_open_zone, recorder->base, recorder->thread->shared.top);
}

/* From the innermost zone outward, without the root. */
#define FOR_EACH_OPEN_ZONE(zone, recorder)                                                         \
    for (struct region_open_zone * (zone) = innermost_zone(recorder);                              \
         !(open_flags(zone) & OPEN_ROOT); (zone)--)

static inline struct region_step *step_of_zone(const struct recorder *recorder,
                                               const struct region_open_zone *zone)
{
    return step_at(recorder, open_step(zone));
}

static ALWAYS_INLINE struct region_label *label_of_zone(const struct recorder *recorder,
                                                        const struct region_open_zone *zone)
{
    return REGION_AT(region_label, recorder->base, zone->label);
}

/* NULL for the root. */
static inline struct name *name_of_zone(const struct recorder *recorder,
                                        const struct region_open_zone *zone)
{
    return open_flags(zone) & OPEN_ROOT ? NULL
                                        : name_of_step(recorder, step_of_zone(recorder, zone));
}

#endif
