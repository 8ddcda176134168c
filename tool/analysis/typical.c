#include "analysis/typical.h"

#include "analysis/statistics.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* The figures of every run, for each zone, then each node, then each edge of the sum. */
struct figure_table {
    struct summary *sum;
    struct figures *cells;
    double *samples;
    uint32_t runs;
};

static struct figures *zone_cells(const struct figure_table *table, size_t zone)
{
    return &table->cells[zone * table->runs];
}

static struct figures *node_cells(const struct figure_table *table, size_t node)
{
    return zone_cells(table, table->sum->zones.count + node);
}

static struct figures *edge_cells(const struct figure_table *table, size_t edge)
{
    return node_cells(table, table->sum->nodes.count + edge);
}

static uint32_t zone_in_sum(const struct summary *sum, const struct summary *run, uint32_t zone)
{
    return index_map_get(&sum->zones_by_id, run->zones.at[zone].id);
}

/* All that a run has is in the sum too. A node comes after its parent. */
static bool fill_cells(const struct figure_table *table, const struct summary *run, uint32_t column)
{
    const struct summary *sum = table->sum;
    uint32_t *nodes = calloc(run->nodes.count, sizeof *nodes);
    if (!nodes)
        return false;
    for (uint32_t i = 0; i < run->zones.count; i++)
        zone_cells(table, zone_in_sum(sum, run, i))[column] = run->zones.at[i].figures;
    for (uint32_t i = 0; i < run->nodes.count; i++) {
        const struct summary_node *node = &run->nodes.at[i];
        uint64_t key = (uint64_t)nodes[node->parent] << 32 | zone_in_sum(sum, run, node->zone);
        nodes[i] = i == 0 ? 0 : index_map_get(&sum->nodes_by_parent, key);
        node_cells(table, nodes[i])[column] = node->figures;
    }
    for (uint32_t i = 0; i < run->edges.count; i++) {
        const struct summary_edge *edge = &run->edges.at[i];
        uint64_t key = (uint64_t)zone_in_sum(sum, run, edge->caller) << 32 |
                       zone_in_sum(sum, run, edge->callee);
        edge_cells(table, index_map_get(&sum->edges_by_ends, key))[column] = edge->figures;
    }
    free(nodes);
    return true;
}

static uint64_t whole_number(double value)
{
    return value < 0x1p64 ? (uint64_t)round(value) : UINT64_MAX;
}

static struct figures typical_figures(const struct figure_table *table, const struct figures *cells,
                                      const struct figures *sum)
{
    static const size_t offsets[] = {
        offsetof(struct figures, calls), offsetof(struct figures, self),
        offsetof(struct figures, total), offsetof(struct figures, bytes)};
    struct figures typical = {.lacks_calls = sum->lacks_calls, .has_run = sum->has_run};
    for (size_t at = 0; at < COUNT_OF(offsets); at++) {
        uint64_t figure;
        for (uint32_t i = 0; i < table->runs; i++) {
            memcpy(&figure, (const char *)&cells[i] + offsets[at], sizeof figure);
            table->samples[i] = (double)figure;
        }
        figure = whole_number(estimate_typical(table->samples, table->runs).value *
                              (double)table->sum->parts);
        memcpy((char *)&typical + offsets[at], &figure, sizeof figure);
    }
    /* Calls that only some of the runs know are unknown. */
    if (sum->total == 0 && summary_shows_counts(table->sum))
        typical.self = typical.total = 0;
    typical.calls = typical.lacks_calls ? 0 : typical.calls;
    return typical;
}

/*
 * Each figure leaves out its own highest and lowest runs, so those of a zone's paths do not quite
 * add up to the zone's. Its self time is shared out among them, for views that add paths up.
 */
static bool replace_nodes(const struct figure_table *table)
{
    struct summary *sum = table->sum;
    struct self_sums {
        double typical, of_all_runs;
    } *sums = calloc((size_t)sum->zones.count + 1, sizeof *sums);
    if (!sums)
        return false;
    for (uint32_t i = 0; i < sum->nodes.count; i++) {
        struct summary_node *node = &sum->nodes.at[i];
        sums[node->zone].typical +=
            (double)typical_figures(table, node_cells(table, i), &node->figures).self;
        sums[node->zone].of_all_runs += (double)node->figures.self;
    }
    for (uint32_t i = 0; i < sum->nodes.count; i++) {
        struct summary_node *node = &sum->nodes.at[i];
        struct figures typical = typical_figures(table, node_cells(table, i), &node->figures);
        struct self_sums zone = sums[node->zone];
        double share = zone.typical > 0 ? (double)typical.self / zone.typical
                                        : (double)node->figures.self / fmax(zone.of_all_runs, 1);
        typical.self = whole_number(share * (double)sum->zones.at[node->zone].figures.self);
        node->figures = typical;
    }
    free(sums);
    return true;
}

static bool replace_all(const struct figure_table *table)
{
    struct summary *sum = table->sum;
    /* So that a mean of whole numbers is a whole number of parts. */
    sum->parts = estimate_kept_count(table->runs);
    sum->left_out = sum->left_out / table->runs * sum->parts;
    if (sum->own_cost != NO_FIGURE)
        sum->own_cost = sum->own_cost / table->runs * sum->parts;
    for (uint32_t i = 0; i < sum->zones.count; i++)
        sum->zones.at[i].figures =
            typical_figures(table, zone_cells(table, i), &sum->zones.at[i].figures);
    for (uint32_t i = 0; i < sum->edges.count; i++)
        sum->edges.at[i].figures =
            typical_figures(table, edge_cells(table, i), &sum->edges.at[i].figures);
    return replace_nodes(table);
}

bool typical_replace_sums(struct summary *summary, const run_starts *runs)
{
    if (runs->count < 2)
        return true;
    const struct profile *profile = summary->profile;
    size_t rows = (size_t)summary->zones.count + summary->nodes.count + summary->edges.count;
    struct figure_table table = {summary, calloc(rows, runs->count * sizeof(struct figures)),
                                 calloc(runs->count, sizeof(double)), runs->count};
    bool succeeded = table.cells && table.samples;
    for (uint32_t i = 0; succeeded && i < runs->count; i++) {
        struct summary run;
        uint32_t first = profile->processes.at[runs->at[i].process].first_thread;
        uint32_t end = i + 1 < runs->count
                           ? profile->processes.at[runs->at[i + 1].process].first_thread
                           : profile->threads.count;
        succeeded =
            summary_build_part(&run, profile, first, end - first, 0) && fill_cells(&table, &run, i);
        summary_free(&run);
    }
    succeeded = succeeded && replace_all(&table);
    free(table.cells);
    free(table.samples);
    return succeeded;
}
