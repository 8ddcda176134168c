#include "formats/zones_report.h"

#include "sample/zones/open_zones.h"

#include <string.h>

enum { MOST_ZONES = 10, FUNCTIONS_OF_A_ZONE = 4, LEAST_PART = 50 };

/* What a function has of its own while a zone is the innermost. Both are the summary's. */
struct share {
    uint32_t zone, function;
    uint64_t figure;
    uint64_t zone_figure; /* the sum of the zone's shares */
};

typedef ARRAY_OF(struct share) share_list;

static bool is_zone(const struct summary *summary, uint32_t zone)
{
    const struct profile *profile = summary->profile;
    uint32_t id = summary->zones.at[zone].id;
    return !zone_kind_has_code(profile->zones.at[id].kind) ||
           strcmp(profile_zone_name(profile, id).bytes, UNKNOWN_ZONES_ROW) == 0;
}

static int largest_first(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    int order = compare_numbers(b->zone_figure, a->zone_figure);
    order = order ? order : compare_numbers(a->zone, b->zone);
    order = order ? order : compare_numbers(b->figure, a->figure);
    return order ? order : compare_numbers(a->function, b->function);
}

/* A node comes after its parent. */
static bool find_shares(const struct summary *summary, share_list *shares)
{
    uint32_t *innermost = calloc(summary->nodes.count, sizeof *innermost);
    uint64_t *zone_figures = calloc(summary->zones.count, sizeof *zone_figures);
    struct index_map by_pair = {NULL, 0, 0};
    bool succeeded = innermost && zone_figures;
    for (uint32_t i = 1; succeeded && i < summary->nodes.count; i++) {
        const struct summary_node *node = &summary->nodes.at[i];
        uint32_t zone = is_zone(summary, node->zone) ? node->zone : innermost[node->parent];
        innermost[i] = zone;
        if (zone == 0 || node->figures.self == 0)
            continue;
        uint32_t *index = index_map_slot(&by_pair, (uint64_t)zone << 32 | node->zone);
        succeeded = ARRAY_APPEND_IF_NEW(*shares, index, (struct share){zone, node->zone, 0, 0}) &&
                    *index < shares->count;
        if (succeeded)
            shares->at[*index].figure += node->figures.self;
        zone_figures[zone] += node->figures.self;
    }
    for (uint32_t i = 0; i < shares->count; i++)
        shares->at[i].zone_figure = zone_figures[shares->at[i].zone];
    ARRAY_SORT(*shares, largest_first);
    index_map_free(&by_pair);
    free(zone_figures);
    free(innermost);
    return succeeded;
}

static bool print_row(FILE *to, const struct summary *summary, int indent, uint32_t zone,
                      uint64_t figure, uint64_t whole)
{
    struct quantity cost = summary_cost(summary, figure);
    char *label = summary_zone_label(summary, zone);
    if (label)
        fprintf(to, "%*s%s %6s  %s\n", indent + 9 - quantity_width(cost.text), "", cost.text,
                quantity_share((double)figure, (double)whole).text, label);
    free(label);
    return label != NULL;
}

bool zones_report_write(FILE *to, const struct report *report)
{
    enum { INDENT = 4 };
    const struct summary *summary = &report->whole.summary;
    share_list shares = {NULL, 0, 0};
    if (report->options.query.view != VIEW_FLAT || !(summary->measure.known & KNOWN_ON_PATHS) ||
        report->profile->processes.count == 0 || process_is_recorded(report->profile->processes.at))
        return true;
    bool succeeded = find_shares(summary, &shares);
    if (succeeded && shares.count > 0)
        fprintf(to, "\nzones, and the functions that make up their self %s:\n",
                summary->measure.unit[0] ? "cost" : "time");
    for (uint32_t i = 0, zones = 0, rank = 0; succeeded && i < shares.count; i++) {
        const struct share *share = &shares.at[i];
        rank = i > 0 && share->zone == share[-1].zone ? rank + 1 : 0;
        if (rank == 0 && zones++ == MOST_ZONES) {
            fputs("  … and more, which `--view tree` shows\n", to);
            break;
        }
        if (rank == 0)
            succeeded = print_row(to, summary, 0, share->zone, share->zone_figure, summary->whole);
        if (rank < FUNCTIONS_OF_A_ZONE && share->figure >= share->zone_figure / LEAST_PART)
            succeeded &=
                print_row(to, summary, INDENT, share->function, share->figure, share->zone_figure);
    }
    free(shares.at);
    return succeeded;
}
