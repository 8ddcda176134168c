/* The part of a report that compares ranks. With under two ranks, there is none. */
#include "analysis/ranks.h"
#include "formats/grid.h"
#include "formats/json.h"
#include "formats/report_parts.h"

#include <stdlib.h>

/* The zones of the rows, each once. The list ends in 0, and is NULL without memory. */
static uint32_t *list_shown_zones(const struct rows *rows, const struct summary *summary)
{
    bool *is_listed = calloc(summary->zones.count, sizeof *is_listed);
    uint32_t *zones = is_listed ? calloc(summary->zones.count, sizeof *zones) : NULL;
    for (uint32_t i = 0, count = 0; zones && i < rows->list.count; i++) {
        uint32_t zone = rows->list.at[i].zone;
        if (zone != 0 && !is_listed[zone])
            zones[count++] = zone;
        is_listed[zone] = true;
    }
    free(is_listed);
    return zones;
}

static void add_spread(struct grid *grid, const struct summary *summary, const struct ranks *ranks,
                       const struct spread *spread)
{
    grid_add(grid, "%s", summary_cost(summary, spread->min).text);
    grid_add(grid, "%s", quantity_cost(spread_mean(ranks, spread), summary->measure.unit).text);
    grid_add(grid, "%s", summary_cost(summary, spread->max).text);
    grid_add(grid, "%.1f%%", 100 * spread_imbalance(ranks, spread));
    grid_add(grid, "rank %u", spread->slowest);
}

bool ranks_write_table(struct sheet sheet, const struct report *report)
{
    FILE *to = sheet.markup;
    static const char *const headers[] = {"min", "mean", "max", "imbalance", "slowest", "zone"};
    const struct summary *summary = &report->whole.summary;
    bool by_total = rows_sort_key(&report->options.query) == SORT_TOTAL;
    struct ranks ranks;
    bool succeeded = ranks_build(&ranks, summary);
    if (succeeded && ranks.zones) {
        uint32_t *zones = list_shown_zones(&report->whole.rows, summary);
        struct grid grid = {.failed = !zones};
        fprintf(to, "\n%s, over %s ranks", by_total ? "total" : "self",
                quantity_count(ranks.count).text);
        if (ranks.missing > 0)
            fprintf(to, " (%s more left no profile)", quantity_count(ranks.missing).text);
        fputs(sheet_is_markdown(sheet) ? ":\n\n" : ":\n", to);
        for (size_t i = 0; i < COUNT_OF(headers); i++)
            grid_add(&grid, "%s", headers[i]);
        grid_end_header(&grid);
        for (const uint32_t *zone = zones; zones && *zone != 0; zone++) {
            const struct zone_spread *spreads = &ranks.zones[*zone];
            add_spread(&grid, summary, &ranks, by_total ? &spreads->total : &spreads->self);
            grid_take(&grid, summary_zone_label(summary, *zone));
        }
        succeeded = grid_finish(&grid, sheet);
        free(zones);
    }
    free(ranks.zones);
    return succeeded;
}

static void write_spread(struct json *json, const char *key, const struct ranks *ranks,
                         const struct spread *spread)
{
    json_open_object(json, key);
    json_number(json, "min", spread->min);
    json_real(json, "mean", spread_mean(ranks, spread));
    json_number(json, "max", spread->max);
    json_real(json, "imbalance", spread_imbalance(ranks, spread));
    json_number(json, "slowest", spread->slowest);
    json_close_object(json);
}

void ranks_write_json(struct json *json, const struct report *report)
{
    const struct summary *summary = &report->whole.summary;
    struct ranks ranks;
    json->failed |= !ranks_build(&ranks, summary);
    if (!json->failed && ranks.zones) {
        uint32_t *zones = list_shown_zones(&report->whole.rows, summary);
        json->failed |= !zones;
        json_open_object(json, "ranks");
        json_number(json, "count", ranks.count);
        json_number(json, "missing", ranks.missing);
        json_open_array(json, "zones");
        for (const uint32_t *zone = zones; zones && *zone != 0; zone++) {
            json_open_object(json, NULL);
            json_number(json, "id", *zone);
            json_text(json, "name", summary_zone_name(summary, *zone));
            write_spread(json, "self", &ranks, &ranks.zones[*zone].self);
            write_spread(json, "total", &ranks, &ranks.zones[*zone].total);
            json_close_object(json);
        }
        json_close_array(json);
        json_close_object(json);
        free(zones);
    }
    free(ranks.zones);
}
