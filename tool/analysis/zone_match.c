#include "analysis/zone_match.h"

#include <stdlib.h>
#include <string.h>

/* A given name is one zone in whichever file. */
static uint32_t file_that_matters(const struct profile_zone *zone)
{
    return zone->kind == ZONE_FUNCTION || zone_kind_has_code(zone->kind) ? zone->file : NO_INDEX;
}

/* A deleting destructor has the full name of the plain one, which it calls. */
static uint32_t name_that_matters(const struct profile *profile, const struct profile_zone *zone)
{
    bool is_deleting =
        zone->kind == ZONE_SYMBOL && strstr(profile->texts.at[zone->name].bytes, " (deleting)");
    return (zone->full_name == NO_INDEX ? zone->name : zone->full_name) * 2 + is_deleting;
}

static void join_zone(struct zone_match *match, uint32_t *zone, uint32_t side)
{
    *zone = match->same_as.at[*zone];
    match->sides.at[*zone] |= (uint8_t)(1 << side);
}

/* Lines move, and those of the later build are the ones that can still be looked up. */
static void take_later_lines(const struct zone_match *match, struct profile *profile,
                             uint32_t first_new)
{
    for (uint32_t i = profile->zones.count; i-- > first_new;) {
        struct profile_zone *earlier = &profile->zones.at[match->same_as.at[i]];
        if (match->sides.at[match->same_as.at[i]] == 1 << SIDE_BEFORE &&
            earlier->file == profile->zones.at[i].file)
            earlier->line = profile->zones.at[i].line;
    }
}

bool zone_match_add(struct zone_match *match, struct profile *profile, uint32_t side)
{
    const uint32_t first_new = match->same_as.count;
    for (uint32_t i = first_new; i < profile->zones.count; i++) {
        const struct profile_zone *zone = &profile->zones.at[i];
        uint32_t *first = index_map_slot(&match->by_name_and_file,
                                         (uint64_t)name_that_matters(profile, zone) << 32 |
                                             file_that_matters(zone));
        if (first && *first == NO_INDEX)
            *first = i;
        if (!first || !ARRAY_APPEND(match->same_as, *first) || !ARRAY_APPEND(match->sides, 0))
            return false;
    }
    if (side == SIDE_AFTER)
        take_later_lines(match, profile, first_new);
    for (uint32_t at = 0; at < profile->threads.count; at++) {
        struct profile_thread *thread = &profile->threads.at[at];
        for (uint32_t i = 0; i < thread->tallies.count; i++)
            join_zone(match, &thread->tallies.at[i].zone, side);
        for (uint32_t i = 1; i < thread->steps.count; i++)
            join_zone(match, &thread->steps.at[i].zone, side);
        for (uint32_t i = 0; i < thread->spots.count; i++) {
            if (thread->spots.at[i].caller != NO_INDEX)
                join_zone(match, &thread->spots.at[i].caller, side);
            join_zone(match, &thread->spots.at[i].zone, side);
        }
    }
    return true;
}

bool zone_match_join(struct profile *profile)
{
    struct zone_match match = {0};
    bool succeeded = profile->zones.count == 0 || zone_match_add(&match, profile, SIDE_BEFORE);
    zone_match_free(&match);
    return succeeded;
}

struct lone_zone {
    struct text file;
    uint32_t name;
    uint32_t zone;
    uint8_t side_bit;
    bool has_source; /* without debug info, its file is only the binary's */
};

static bool is_separator(char letter)
{
    return letter == '/' || letter == '\\';
}

/* The letter so far from the end. The start of the path counts as a separator, and then as 0. */
static int letter_from_end(struct text path, size_t distance)
{
    if (distance >= path.length)
        return distance == path.length;
    char letter = path.bytes[path.length - 1 - distance];
    return is_separator(letter) ? 1 : (unsigned char)letter + 1;
}

/* Returns how many whole names the two paths end with alike, and orders them by their ends. */
static uint32_t common_names(struct text a, struct text b, int *order)
{
    uint32_t names = 0;
    for (size_t distance = 0;; distance++) {
        int letter = letter_from_end(a, distance);
        *order = letter - letter_from_end(b, distance);
        if (*order != 0 || letter == 0)
            return names;
        names += letter == 1;
    }
}

static int by_name_and_end_of_file(const void *left, const void *right)
{
    const struct lone_zone *a = left;
    const struct lone_zone *b = right;
    int order = compare_numbers(a->name, b->name);
    if (order == 0)
        common_names(a->file, b->file, &order);
    return order ? order : compare_numbers(a->zone, b->zone);
}

static void pair(struct zone_match *match, const struct lone_zone *a, const struct lone_zone *b)
{
    bool is_after = a->side_bit == 1 << SIDE_AFTER;
    match->same_as.at[is_after ? b->zone : a->zone] = is_after ? a->zone : b->zone;
}

/* The likest files are neighbours, so pairs are taken out of the list, the likest first. Returns
 * how many zones are left. */
static uint32_t pair_neighbours(struct zone_match *match, struct lone_zone *zones, uint32_t count)
{
    for (uint32_t wanted = UINT32_MAX, next = 0; wanted > 0; wanted = next, next = 0) {
        uint32_t left = 0;
        for (uint32_t i = 0; i < count; i++) {
            const struct lone_zone *last = left > 0 ? &zones[left - 1] : NULL;
            int order;
            uint32_t names =
                last && last->name == zones[i].name && last->side_bit != zones[i].side_bit
                    ? common_names(last->file, zones[i].file, &order)
                    : 0;
            if (names >= wanted) {
                pair(match, last, &zones[i]);
                left--;
            } else {
                next = (uint32_t)larger_of(next, names);
                zones[left++] = zones[i];
            }
        }
        count = left;
    }
    return count;
}

/* Binaries get new names, as app-old or libz.so.1.3. Only a name that leaves no doubt is paired. */
static void pair_by_name(struct zone_match *match, const struct lone_zone *zones, uint32_t count)
{
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const struct lone_zone *group = &zones[first];
        while (end < count && zones[end].name == group->name)
            end++;
        if (end - first == 2 && group[0].side_bit != group[1].side_bit &&
            !(group[0].has_source && group[1].has_source))
            pair(match, &group[0], &group[1]);
    }
}

bool zone_match_across_folders(struct zone_match *match, const struct profile *profile)
{
    ARRAY_OF(struct lone_zone) lone = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < match->sides.count; i++) {
        const struct profile_zone *zone = &profile->zones.at[i];
        uint8_t sides = match->sides.at[i];
        bool has_file = file_that_matters(zone) != NO_INDEX;
        struct text file = has_file ? profile->texts.at[zone->file] : text_of_string("");
        if (sides == 1 << SIDE_BEFORE || sides == 1 << SIDE_AFTER)
            succeeded =
                ARRAY_APPEND(lone, (struct lone_zone){file, name_that_matters(profile, zone), i,
                                                      sides, has_file && zone->line > 0});
    }
    ARRAY_SORT(lone, by_name_and_end_of_file);
    pair_by_name(match, lone.at, pair_neighbours(match, lone.at, lone.count));
    free(lone.at);
    return succeeded;
}

void zone_match_free(struct zone_match *match)
{
    free(match->same_as.at);
    free(match->sides.at);
    index_map_free(&match->by_name_and_file);
}
