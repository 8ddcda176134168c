#include "source/baseline.h"

#include "source/runs.h"

#include <stdlib.h>

bool baseline_read_sides(struct baseline *baseline, const char *const sources[SIDES],
                         const char *event, struct profile *after, struct error *error)
{
    struct profile *const profiles[SIDES] = {&baseline->before, after};
    for (uint32_t side = 0; side < SIDES && sources[side]; side++)
        if (!runs_read_together(profiles[side], &baseline->runs[side], sources[side], side, event,
                                &baseline->doubts, error))
            return false;
    return doubts_check_measure(&baseline->doubts, "the later one", after, error);
}

void baseline_free(struct baseline *baseline)
{
    for (uint32_t side = 0; side < SIDES; side++)
        free(baseline->runs[side].at);
    notices_free(&baseline->doubts.notices);
    profile_free(&baseline->before);
}

static bool copy_text(struct profile *to, const struct profile *from, uint32_t *text)
{
    if (*text == NO_INDEX)
        return true;
    *text = profile_add_text(to, from->texts.at[*text].bytes, from->texts.at[*text].length);
    return *text != NO_INDEX;
}

/* Only what matches and labels them, and one for each even where they are equal. */
static bool copy_zones(struct profile *both, const struct profile *from)
{
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < from->zones.count; i++) {
        struct profile_zone zone = from->zones.at[i];
        succeeded = copy_text(both, from, &zone.name) && copy_text(both, from, &zone.full_name) &&
                    copy_text(both, from, &zone.file) && copy_text(both, from, &zone.module) &&
                    ARRAY_APPEND(both->zones, zone);
    }
    return succeeded;
}

static uint32_t class_of(const struct zone_match *match, uint32_t zone)
{
    return match->same_as.at[match->same_as.at[zone]];
}

/* Zones of one name and file, such as two lambdas, are paired in the order in which they came. */
static uint32_t *pair_zones(const struct zone_match *match, uint32_t after_count,
                            uint32_t before_count)
{
    size_t count = (size_t)after_count + before_count + 1;
    uint32_t *waiting = malloc(count * sizeof *waiting);
    uint32_t *next = malloc(count * sizeof *next);
    uint32_t *matches = waiting && next ? malloc(count * sizeof *matches) : NULL;
    for (size_t i = 0; matches && i < count; i++)
        waiting[i] = NO_INDEX;
    for (uint32_t i = after_count; matches && i-- > 0;) {
        next[i] = waiting[class_of(match, i)];
        waiting[class_of(match, i)] = i;
    }
    for (uint32_t i = 0; matches && i < before_count; i++) {
        uint32_t *first = &waiting[class_of(match, after_count + i)];
        matches[i] = *first;
        if (*first != NO_INDEX)
            *first = next[*first];
    }
    free(waiting);
    free(next);
    return matches;
}

uint32_t *baseline_match(const struct profile *before, const struct profile *after,
                         struct profile *both)
{
    struct zone_match match = {0};
    bool succeeded = copy_zones(both, after) && copy_zones(both, before) &&
                     zone_match_add(&match, both, SIDE_AFTER);
    for (uint32_t i = 0; succeeded && i < both->zones.count; i++)
        match.sides.at[match.same_as.at[i]] |=
            (uint8_t)(1 << (i < after->zones.count ? SIDE_AFTER : SIDE_BEFORE));
    uint32_t *matches = succeeded && zone_match_across_folders(&match, both)
                            ? pair_zones(&match, after->zones.count, before->zones.count)
                            : NULL;
    zone_match_free(&match);
    both->zones.count = matches ? after->zones.count : 0;
    for (uint32_t i = 0; matches && i < before->zones.count; i++) {
        if (matches[i] != NO_INDEX)
            continue;
        matches[i] = both->zones.count++;
        both->zones.at[matches[i]] = both->zones.at[after->zones.count + i];
    }
    return matches;
}
