#include "view/zone_labels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FILE_IN_LABEL = 1024 };

/* A zone whose name another has too. */
struct namesake {
    const struct profile_zone *zone;
    const char *shown_file;
    const char *path;
    const char *full_name;
    uint32_t index;
};

static const char *path_of_zone(const struct profile *profile, const struct profile_zone *zone)
{
    return zone->file == NO_INDEX ? "" : profile->texts.at[zone->file].bytes;
}

static const char *file_in_label(const struct zone_labels *labels, uint32_t index)
{
    const struct profile_zone *zone = &labels->profile->zones.at[index];
    const char *path = path_of_zone(labels->profile, zone);
    /* Debug info has absolute paths. */
    const char *slash = zone->kind == ZONE_SYMBOL ? strrchr(path, '/') : NULL;
    return slash && !labels->zones.at[index].shows_folder ? slash + 1 : path;
}

static int compare_shown_parts(const struct namesake *a, const struct namesake *b)
{
    int order = compare_numbers(a->zone->name, b->zone->name);
    order = order ? order : zone_kind_has_code(a->zone->kind) - zone_kind_has_code(b->zone->kind);
    order = order ? order : strcmp(a->shown_file, b->shown_file);
    if (order == 0 && a->shown_file[0])
        order = compare_numbers(a->zone->line, b->zone->line);
    return order ? order : compare_numbers(a->zone->guest_address, b->zone->guest_address);
}

/* Not in the order of their first calls, so that each run of a program numbers them alike. */
static int in_order_of_numbers(const void *left, const void *right)
{
    const struct namesake *a = left;
    const struct namesake *b = right;
    int order = compare_shown_parts(a, b);
    order = order ? order : strcmp(a->full_name, b->full_name);
    return order ? order : compare_numbers(a->index, b->index);
}

static bool mark_shared_names(struct zone_labels *labels, const bool *counts)
{
    struct index_map by_name = {NULL, 0, 0};
    struct zone_distinction *zones = labels->zones.at;
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < labels->zones.count; i++) {
        if (counts && !counts[i])
            continue;
        uint32_t *first = index_map_slot(&by_name, labels->profile->zones.at[i].name);
        succeeded = first != NULL;
        if (first && *first == NO_INDEX)
            *first = i;
        else if (first)
            zones[i].shares_name = zones[*first].shares_name = true;
    }
    index_map_free(&by_name);
    return succeeded;
}

/* Files of one name in two folders are told apart by their paths, which say more than numbers. */
static void show_folders_that_differ(struct zone_labels *labels, struct namesake *list,
                                     uint32_t count)
{
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        bool differ = false;
        for (; end < count && compare_shown_parts(&list[first], &list[end]) == 0; end++)
            differ |= strcmp(list[first].path, list[end].path) != 0;
        for (uint32_t i = first; differ && i < end; i++) {
            labels->zones.at[list[i].index].shows_folder = true;
            list[i].shown_file = list[i].path;
        }
    }
}

static bool number_namesakes(struct zone_labels *labels)
{
    const struct profile *profile = labels->profile;
    struct zone_distinction *zones = labels->zones.at;
    ARRAY_OF(struct namesake) list = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < labels->zones.count; i++) {
        const struct profile_zone *zone = &profile->zones.at[i];
        if (zones[i].shares_name)
            succeeded = ARRAY_APPEND(
                list, (struct namesake){zone, file_in_label(labels, i), path_of_zone(profile, zone),
                                        profile_zone_full_name(profile, i).bytes, i});
    }
    ARRAY_SORT(list, in_order_of_numbers);
    show_folders_that_differ(labels, list.at, list.count);
    ARRAY_SORT(list, in_order_of_numbers);
    for (uint32_t i = 1; i < list.count; i++) {
        if (compare_shown_parts(&list.at[i - 1], &list.at[i]) != 0)
            continue;
        uint32_t *previous = &zones[list.at[i - 1].index].number;
        *previous += *previous == 0;
        zones[list.at[i].index].number = *previous + 1;
    }
    free(list.at);
    return succeeded;
}

static const char *binary_name(const struct profile *profile, uint32_t module)
{
    const char *slash = strrchr(profile->texts.at[module].bytes, '/');
    return slash ? slash + 1 : profile->texts.at[module].bytes;
}

/* The first that is no library and no part of the kernel, or else the only one. */
static uint32_t find_usual_module(const struct profile *profile)
{
    uint32_t last = NO_INDEX;
    bool has_several = false;
    for (uint32_t i = 0; i < profile->zones.count; i++) {
        uint32_t module = profile->zones.at[i].module;
        if (module == NO_INDEX || module == last)
            continue;
        if (binary_name(profile, module)[0] != '[' && !strstr(binary_name(profile, module), ".so"))
            return module;
        has_several |= last != NO_INDEX;
        last = module;
    }
    return has_several ? NO_INDEX : last;
}

void zone_label_binary(char *text, size_t size, const struct zone_labels *labels, uint32_t zone)
{
    uint32_t module = zone == NO_INDEX ? NO_INDEX : labels->profile->zones.at[zone].module;
    char name[100];
    text[0] = '\0';
    if (module == NO_INDEX || module == labels->usual_module)
        return;
    safe_text_into(name, sizeof name, text_of_string(binary_name(labels->profile, module)),
                   KEEP_NO_CONTROLS);
    /* Code without a symbol is often named after its binary. */
    if (!strstr(profile_zone_name(labels->profile, zone).bytes, name))
        snprintf(text, size, name[0] == '[' ? "  %s" : "  [%s]", name);
}

bool zone_labels_build(struct zone_labels *labels, const struct profile *profile,
                       const bool *counts)
{
    zone_labels_free(labels);
    labels->profile = profile;
    labels->usual_module = find_usual_module(profile);
    return ARRAY_FILL(labels->zones, profile->zones.count) && mark_shared_names(labels, counts) &&
           number_namesakes(labels);
}

void zone_labels_free(struct zone_labels *labels)
{
    free(labels->zones.at);
    memset(labels, 0, sizeof *labels);
}

/* What tells the zone from others of its name. */
static void describe_distinction(char *text, size_t size, const struct zone_labels *labels,
                                 uint32_t index)
{
    const struct profile_zone *zone = &labels->profile->zones.at[index];
    char file[LONGEST_FILE_IN_LABEL];
    size_t length = 0;
    safe_text_into(file, sizeof file, text_of_string(file_in_label(labels, index)),
                   KEEP_NO_CONTROLS);
    /* A sampled run has both a program's zones and its functions. */
    bool is_among_functions = !zone_kind_has_code(zone->kind) &&
                              labels->profile->processes.count > 0 &&
                              !process_is_recorded(labels->profile->processes.at);
    if (file[0] && zone->line > 0)
        length = (size_t)snprintf(text, size, " (%s%s:%u)", is_among_functions ? "zone at " : "",
                                  file, zone->line);
    else if (file[0])
        length = (size_t)snprintf(text, size, " (%s)", file);
    if (zone->kind == ZONE_BLOCK)
        length +=
            (size_t)snprintf(text + length, size - length, " (0x%" PRIx64 ")", zone->guest_address);
    if (labels->zones.at[index].number > 0)
        snprintf(text + length, size - length, " #%u", labels->zones.at[index].number);
}

char *zone_label(const struct zone_labels *labels, uint32_t zone)
{
    char distinction[LONGEST_FILE_IN_LABEL + 64] = "";
    struct text name =
        zone == NO_INDEX ? text_of_string("(root)") : profile_zone_name(labels->profile, zone);
    if (zone < labels->zones.count && labels->zones.at[zone].shares_name)
        describe_distinction(distinction, sizeof distinction, labels, zone);
    char *safe = safe_text(name.length ? name : text_of_string("(unnamed)"), KEEP_NO_CONTROLS);
    if (!safe || !distinction[0])
        return safe;
    char *label = text_format("%s%s", safe, distinction);
    free(safe);
    return label;
}
