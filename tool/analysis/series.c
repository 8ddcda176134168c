#include "analysis/series.h"

#include "view/percentiles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LABEL = 256, LABELS_SIZE = 4 * (2 * LONGEST_LABEL + 16) };

const uint64_t series_bucket_limits_ns[SERIES_BUCKETS] = {
    1000,     3000,     10000,     30000,     100000,     300000,     1000000,    3000000,
    10000000, 30000000, 100000000, 300000000, 1000000000, 3000000000, 10000000000};

/* Templates' names often differ only after the cut, so a hash of the whole keeps them apart. */
static void fit_label(char safe[LONGEST_LABEL], struct text value)
{
    char longer[2 * LONGEST_LABEL];
    safe_text_into(longer, sizeof longer, value, KEEP_NO_CONTROLS);
    size_t length = strlen(longer);
    if (length < LONGEST_LABEL) {
        memcpy(safe, longer, length + 1);
        return;
    }
    safe_text_into(safe, LONGEST_LABEL - strlen("…0123456789abcdef"), value, KEEP_NO_CONTROLS);
    sprintf(safe + strlen(safe), "…%016" PRIx64, hash_bytes(0, value.bytes, value.length));
}

static void add_label(char labels[LABELS_SIZE], const char *name, struct text value)
{
    char safe[LONGEST_LABEL];
    size_t at = strlen(labels);
    fit_label(safe, value);
    at += (size_t)sprintf(labels + at, "%s%s=\"", at > 0 ? "," : "", name);
    for (const char *letter = safe; *letter; letter++) {
        if (*letter == '"' || *letter == '\\')
            labels[at++] = '\\';
        labels[at++] = *letter;
    }
    labels[at++] = '"';
    labels[at] = '\0';
}

/* Returns NULL if memory runs out. */
static struct series_item *item_for(series_items *items, struct index_map *by_labels,
                                    const char *labels)
{
    uint32_t *index = index_map_slot(by_labels, hash_bytes(0, labels, strlen(labels)));
    if (index && *index == NO_INDEX) {
        struct series_item *item = ARRAY_ADD(*items);
        if (item && (item->labels = strdup(labels)))
            *index = items->count - 1;
    }
    return index && *index < items->count ? &items->at[*index] : NULL;
}

/* A hand-placed zone is one whatever its file. Overloads and templates need their full names. */
static void label_zone(char labels[LABELS_SIZE], const struct summary *summary, uint32_t zone)
{
    const struct profile *profile = summary->profile;
    const struct summary_zone *summed = &summary->zones.at[zone];
    const struct profile_zone *named = &profile->zones.at[summed->id];
    add_label(labels, "zone",
              summary->labels->zones.at[summed->id].number
                  ? profile_zone_full_name(profile, summed->id)
                  : profile_zone_name(profile, summed->id));
    if (named->file != NO_INDEX && (named->kind == ZONE_SYMBOL || named->kind == ZONE_FUNCTION))
        add_label(labels, "file", profile->texts.at[named->file]);
}

static void count_finished_calls(struct series_item *item, const struct call_group *group)
{
    item->has_histogram &= !group->is_lost;
    item->finished_ns += (double)group->ns * (double)group->count;
    for (size_t i = 0; i <= SERIES_BUCKETS; i++)
        if (i == SERIES_BUCKETS || group->ns <= series_bucket_limits_ns[i])
            item->calls_up_to[i] += group->count;
}

static int most_self_time_first(const void *left, const void *right)
{
    const struct series_item *a = left;
    const struct series_item *b = right;
    int order = compare_numbers(b->figures.self, a->figures.self);
    return order ? order : strcmp(a->labels, b->labels);
}

static bool list_zones(struct series_process *listed, const struct zone_labels *zone_labels)
{
    const struct profile_process *process = listed->process;
    const struct measure *measure = listed->measure;
    const struct profile profile = profile_showing(zone_labels->profile, measure->name);
    series_items *zones = &listed->zones;
    struct summary summary;
    struct index_map by_labels = {NULL, 0, 0};
    call_groups groups = {NULL, 0, 0};
    /* Samples do not tell how long short calls take. */
    bool times_calls = (measure->known & KNOWN_ON_TRACKS) && !measure->unit[0] &&
                       measure->quality == QUALITY_EXACT;
    bool succeeded =
        summary_build_part(&summary, &profile, process->first_thread, process->thread_count, 0) &&
        percentiles_gather(&groups, &summary, process->first_thread, process->thread_count);
    summary.labels = zone_labels;
    for (uint32_t zone = 1, next = 0; succeeded && zone < summary.zones.count; zone++) {
        char labels[LABELS_SIZE] = "";
        uint32_t known = zones->count;
        label_zone(labels, &summary, zone);
        struct series_item *item = item_for(zones, &by_labels, labels);
        if (!(succeeded = item != NULL))
            break;
        const struct figures *figures = &summary.zones.at[zone].figures;
        item->figures.calls += figures->calls;
        item->figures.lacks_calls |= figures->lacks_calls;
        item->figures.self += figures->self;
        item->figures.total += figures->total;
        item->figures.bytes += figures->bytes;
        item->has_histogram |= zones->count > known && times_calls;
        for (; next < groups.count && groups.at[next].zone == zone; next++)
            count_finished_calls(item, &groups.at[next]);
    }
    if (succeeded)
        ARRAY_SORT(*zones, most_self_time_first);
    free(groups.at);
    index_map_free(&by_labels);
    summary_free(&summary);
    return succeeded;
}

static bool list_counters(series_items *counters, const struct profile *profile,
                          const struct profile_process *process)
{
    struct index_map by_labels = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < process->counters.count; i++) {
        char labels[LABELS_SIZE] = "";
        add_label(labels, "name", profile->texts.at[process->counters.at[i].name]);
        struct series_item *item = item_for(counters, &by_labels, labels);
        if ((succeeded = item != NULL))
            item->value = process->counters.at[i].values.last;
    }
    index_map_free(&by_labels);
    return succeeded;
}

/* A folder may hold several runs of a program with one pid, which become 42, 42.2 and so on. */
static char *label_process(const struct profile *profile, const struct series_process *listed,
                           struct index_map *seen)
{
    const struct profile_process *process = listed->process;
    char labels[LABELS_SIZE] = "";
    char pid[32];
    const char *program = profile->texts.at[process->command].bytes;
    const char *slash = strrchr(program, '/');
    add_label(labels, "program", text_of_string(slash ? slash + 1 : program));
    add_label(labels, "host", text_of_string(process->facts.host));
    uint32_t *count = index_map_slot(seen, hash_bytes(process->facts.pid, labels, strlen(labels)));
    if (!count)
        return NULL;
    *count = *count == NO_INDEX ? 1 : *count + 1;
    int length = snprintf(pid, sizeof pid, "%u", process->facts.pid);
    if (*count > 1)
        snprintf(pid + length, sizeof pid - (size_t)length, ".%u", *count);
    add_label(labels, "pid", text_of_string(pid));
    if (process->launch.has_rank)
        sprintf(labels + strlen(labels), ",rank=\"%u\"", process->launch.rank);
    if (listed->measure->unit[0])
        add_label(labels, "unit", text_of_string(listed->measure->unit));
    return strdup(labels);
}

static uint64_t series_of_zone(const struct series_item *zone)
{
    return 3U + (zone->figures.bytes > 0) + (zone->has_histogram ? SERIES_BUCKETS + 3U : 0U);
}

static uint64_t series_of_process(const struct series_process *listed)
{
    uint64_t count = SERIES_OF_A_PROCESS + listed->counters.count;
    for (uint32_t i = 0; i < listed->zones.count; i++)
        count += series_of_zone(&listed->zones.at[i]);
    return count;
}

static void keep_items(series_items *items, uint64_t count)
{
    while (items->count > count)
        free(items->at[--items->count].labels);
}

/* Counters get at most half of the room if zones want the rest. */
static void fit_process(struct series_process *listed, uint64_t room)
{
    uint64_t of_zones = series_of_process(listed) - SERIES_OF_A_PROCESS - listed->counters.count;
    uint32_t kept = 0;
    room -= SERIES_OF_A_PROCESS;
    keep_items(&listed->counters, room - smaller_of(of_zones, room / 2));
    room -= listed->counters.count;
    for (; kept < listed->zones.count && series_of_zone(&listed->zones.at[kept]) <= room; kept++)
        room -= series_of_zone(&listed->zones.at[kept]);
    keep_items(&listed->zones, kept);
}

static int fewest_series_first(const void *left, const void *right)
{
    const struct series_process *a = left;
    const struct series_process *b = right;
    int order = compare_numbers(series_of_process(a), series_of_process(b));
    return order ? order : strcmp(a->labels, b->labels);
}

static void free_process(struct series_process *listed)
{
    keep_items(&listed->zones, 0);
    keep_items(&listed->counters, 0);
    free(listed->zones.at);
    free(listed->counters.at);
    free(listed->labels);
}

/* Each process gets an equal share, and what a small one leaves goes to the larger. */
static void fit_under_cap(struct series_choice *choice, uint64_t room)
{
    struct series_process *processes = choice->processes.at;
    ARRAY_SORT(choice->processes, fewest_series_first);
    while (choice->processes.count > room / SERIES_OF_A_PROCESS) {
        choice->left_out += series_of_process(&processes[--choice->processes.count]);
        free_process(&processes[choice->processes.count]);
    }
    for (uint32_t i = 0; i < choice->processes.count; i++) {
        uint64_t wanted = series_of_process(&processes[i]);
        fit_process(&processes[i], room / (choice->processes.count - i));
        uint64_t taken = series_of_process(&processes[i]);
        choice->left_out += wanted - taken;
        room -= taken;
    }
}

bool series_choose(struct series_choice *choice, const struct profile *profile,
                   uint32_t most_series)
{
    struct index_map seen = {NULL, 0, 0};
    struct zone_labels labels = {.profile = NULL};
    bool succeeded = zone_labels_build(&labels, profile, NULL);
    *choice = (struct series_choice){.left_out = 0};
    for (uint32_t i = 0; succeeded && i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        struct series_process *listed = ARRAY_ADD(choice->processes);
        uint32_t column = measure_column(process, profile->event);
        column = column == NO_INDEX ? process->usual_column : column;
        if (listed)
            *listed =
                (struct series_process){process, &process->measures.at[column], .labels = NULL};
        succeeded = listed && (listed->labels = label_process(profile, listed, &seen)) &&
                    list_zones(listed, &labels) &&
                    list_counters(&listed->counters, profile, process);
    }
    zone_labels_free(&labels);
    index_map_free(&seen);
    if (succeeded)
        fit_under_cap(choice, most_series - SERIES_OF_A_SCRAPE);
    return succeeded;
}

void series_free(struct series_choice *choice)
{
    for (uint32_t i = 0; i < choice->processes.count; i++)
        free_process(&choice->processes.at[i]);
    free(choice->processes.at);
}
