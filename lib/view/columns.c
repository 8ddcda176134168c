#include "view/columns.h"

#include <stdlib.h>
#include <string.h>

static const struct cell no_value;

static struct cell whole_value(uint64_t figure, bool is_dull)
{
    return (struct cell){(double)figure, figure, true, true, is_dull};
}

static struct cell ratio_value(double part, uint64_t whole)
{
    return whole > 0 ? (struct cell){.real = part / (double)whole, .is_known = true} : no_value;
}

static struct cell sum_value(const struct summary *summary, uint64_t sum)
{
    return summary->parts == 1 ? whole_value(sum, false) : ratio_value((double)sum, summary->parts);
}

/* Single calls are known for a zone, not for a path or an edge. */
static struct cell detail_value(const struct summary *summary, const struct row *row,
                                uint64_t figure, bool is_dull)
{
    return row->role == ROW_ZONE && summary_has_calls_in_detail(summary) && figure != NO_FIGURE
               ? whole_value(figure, is_dull)
               : no_value;
}

static const struct profile_zone *zone_of_kind(const struct summary *summary, const struct row *row,
                                               uint32_t kind)
{
    const struct profile_zone *zone =
        row->zone ? &summary->profile->zones.at[summary->zones.at[row->zone].id] : NULL;
    return zone && zone->kind == kind ? zone : NULL;
}

static struct cell self_of(const struct summary *summary, const struct row *row)
{
    return row_has_self(summary, row) ? sum_value(summary, row->figures.self) : no_value;
}

static struct cell self_share_of(const struct summary *summary, const struct row *row)
{
    return ratio_value((double)row->figures.self, row_has_self(summary, row) ? summary->whole : 0);
}

/* An edge tells how many calls went along it, but not how many those made in turn. */
static bool row_has_total(const struct summary *summary, const struct row *row)
{
    return summary_knows_paths(summary) || row->role == ROW_PATH ||
           strcmp(summary->measure.name, CALLS_NAME) != 0;
}

static struct cell total_of(const struct summary *summary, const struct row *row)
{
    return row_has_total(summary, row) ? sum_value(summary, row->figures.total) : no_value;
}

static struct cell total_share_of(const struct summary *summary, const struct row *row)
{
    return ratio_value((double)row->figures.total,
                       row_has_total(summary, row) ? summary->whole : 0);
}

static struct cell calls_of(const struct summary *summary, const struct row *row)
{
    return summary_knows_calls(summary, &row->figures) ? sum_value(summary, row->figures.calls)
                                                       : no_value;
}

static struct cell heat_of(const struct summary *summary, const struct row *row)
{
    return summary->parts > 1 ? ratio_value(row->figures.heat, 1) : no_value;
}

static struct cell raw_self_of(const struct summary *summary, const struct row *row)
{
    uint64_t own = summary->zones.at[row->zone].own;
    bool is_lapse_itself = zone_of_kind(summary, row, ZONE_BUILT_IN) && row->figures.calls == 0;
    return summary->profile->is_corrected && row->role == ROW_ZONE
               ? whole_value(is_lapse_itself ? 0 : row->figures.self + own, own == 0)
               : no_value;
}

static struct cell per_run_of(const struct summary *summary, const struct row *row)
{
    return ratio_value((double)row->figures.total,
                       zone_of_kind(summary, row, ZONE_BLOCK) ? row->figures.calls : 0);
}

/* Where each call was timed, the percentiles say more. */
static bool has_only_mean_calls(const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    return summary->has_calls && profile->processes.count > 0 &&
           !process_has_clock(profile->processes.at) && !summary->measure.is_maximum &&
           strcmp(summary->measure.name, CALLS_NAME) != 0;
}

static struct cell per_call_of(const struct summary *summary, const struct row *row)
{
    bool is_known = row->role == ROW_ZONE && row->figures.total > 0 &&
                    !summary->zones.at[row->zone].is_inlined && has_only_mean_calls(summary);
    struct cell cell = ratio_value((double)row->figures.total, is_known ? row->figures.calls : 0);
    /* No call is that quick. Its samples have landed in the code around it. */
    cell.is_dull = !summary->measure.unit[0] && cell.real < 0.2;
    return cell;
}

static struct cell code_size_of(const struct summary *summary, const struct row *row)
{
    const struct profile_zone *zone = zone_of_kind(summary, row, ZONE_BLOCK);
    return zone ? whole_value(zone->block.code_size, zone->block.code_size == 0) : no_value;
}

static struct cell compilations_of(const struct summary *summary, const struct row *row)
{
    const struct profile_zone *zone = zone_of_kind(summary, row, ZONE_BLOCK);
    return zone ? whole_value(zone->block.compilations, zone->block.compilations <= 1) : no_value;
}

#define DEFINE_SINGLE_CALL(field)                                                                  \
    static struct cell field##_call_of(const struct summary *summary, const struct row *row)       \
    {                                                                                              \
        return detail_value(summary, row, summary->zones.at[row->zone].single.field, false);       \
    }
DEFINE_SINGLE_CALL(min)
DEFINE_SINGLE_CALL(p50)
DEFINE_SINGLE_CALL(p90)
DEFINE_SINGLE_CALL(p99)
DEFINE_SINGLE_CALL(max)

static struct cell max_depth_of(const struct summary *summary, const struct row *row)
{
    uint32_t depth = summary->zones.at[row->zone].max_depth;
    return detail_value(summary, row, depth, depth <= 1);
}

static struct cell bytes_of(const struct summary *summary, const struct row *row)
{
    uint64_t bytes = row->figures.bytes;
    return summary->has_bytes && !summary->is_of_frames ? whole_value(bytes, bytes == 0) : no_value;
}

static struct cell bandwidth_of(const struct summary *summary, const struct row *row)
{
    bool has_rate = row->figures.bytes > 0 && !summary->measure.unit[0];
    return ratio_value((double)row->figures.bytes * 1e9, has_rate ? row->figures.total : 0);
}

static bool counts_calls(const struct summary *summary)
{
    return summary->has_calls;
}

static bool is_averaged(const struct summary *summary)
{
    return summary->parts > 1;
}

static bool has_blocks(const struct summary *summary)
{
    for (uint32_t i = 0; i < summary->profile->zones.count; i++)
        if (summary->profile->zones.at[i].kind == ZONE_BLOCK)
            return true;
    return false;
}

enum {
    IN_ALL_DATA = IN_CSV | IN_JSON_ZONES | IN_JSON_ROWS | IN_JSON_EDGES,
    IN_ZONE_DATA = IN_CSV | IN_JSON_ZONES,
    IN_BLOCK_DATA = IN_CSV | IN_JSON_BLOCKS,
};

static const struct column all_columns[] = {
    {"self", "self", "in the zone itself, without the zones that it calls", CELL_COST,
     IN_TABLES | IN_OVERLAY | IN_ALL_DATA, 0, self_of, NULL},
    {"self_share", "%", "self, as a share of the whole", CELL_SHARE, IN_TABLES | IN_OVERLAY, 4,
     self_share_of, NULL},
    {"total", "total", "in the zone and all that it calls", CELL_COST,
     IN_TABLES | IN_OVERLAY | IN_ALL_DATA, 1, total_of, NULL},
    {"total_share", "%", "total, as a share of the whole", CELL_SHARE, IN_TABLES | IN_OVERLAY, 5,
     total_share_of, NULL},
    {"calls", "calls", "how many times it was entered", CELL_COUNT,
     IN_TABLES | IN_OVERLAY | IN_ALL_DATA, 2, calls_of, counts_calls},
    {"per_call", "per call", "its total for each time that it was called", CELL_COST,
     IN_TABLES | IN_ZONE_DATA, 6, per_call_of, has_only_mean_calls},
    {"heat", "heat", "how unsteady it is from frame to frame", CELL_SHARE,
     IN_TABLES | IN_ZONE_DATA | IN_JSON_ROWS | NEVER_NULL, 3, heat_of, is_averaged},
    {"raw_self", "raw self", "self, with lapse's own cost left in", CELL_COST,
     IN_TABLES | IN_JSON_ZONES | NEVER_NULL, 12, raw_self_of, NULL},
    {"per_run", "per run", "a block's total for each time that it ran", CELL_COST,
     IN_TABLES | IN_BLOCK_DATA, 6, per_run_of, has_blocks},
    {"code_size", "code", "the size of a block's code", CELL_BYTES, IN_TABLES | IN_BLOCK_DATA, 13,
     code_size_of, has_blocks},
    {"compilations", "compiled", "how many times a block was compiled", CELL_COUNT,
     IN_TABLES | IN_BLOCK_DATA, 13, compilations_of, has_blocks},
    {"min", "min", "the shortest call", CELL_COST, IN_ZONE_DATA, 0, min_call_of, NULL},
    {"p50", "p50", "half of the calls took no longer", CELL_COST, IN_TABLES | IN_ZONE_DATA, 9,
     p50_call_of, NULL},
    {"p90", "p90", "90% of the calls took no longer", CELL_COST, IN_ZONE_DATA, 0, p90_call_of,
     NULL},
    {"p99", "p99", "99% of the calls took no longer", CELL_COST, IN_TABLES | IN_ZONE_DATA, 10,
     p99_call_of, NULL},
    {"max", "max", "the longest call", CELL_COST, IN_TABLES | IN_ZONE_DATA, 7, max_call_of, NULL},
    {"max_depth", "depth", "the most calls of it that were open at once", CELL_COUNT,
     IN_TABLES | IN_ZONE_DATA, 6, max_depth_of, NULL},
    {"bytes", "bytes", "the bytes that the program says it handled there", CELL_BYTES,
     IN_TABLES | IN_ALL_DATA, 11, bytes_of, NULL},
    {"bandwidth", "bandwidth", "its bytes for each second of its total", CELL_RATE, IN_TABLES, 8,
     bandwidth_of, NULL},
};
__extension__ _Static_assert(COUNT_OF(all_columns) <= COLUMNS_MAX,
                             "a layout must have room for every column");

struct table_layout columns_in(unsigned places, const struct summary *summary)
{
    struct table_layout layout = {0};
    for (const struct column *at = all_columns; at < all_columns + COUNT_OF(all_columns); at++)
        if ((at->places & places) && (!summary || !at->exists || at->exists(summary)))
            layout.columns[layout.count++] = at;
    return layout;
}

struct quantity column_text(const struct column *column, const struct summary *summary,
                            const struct row *row)
{
    struct cell value = column->value(summary, row);
    if (!value.is_known || value.is_dull)
        return (struct quantity){""};
    switch (column->kind) {
    case CELL_COST:
        return quantity_cost(value.real, summary->measure.unit);
    case CELL_COUNT:
        return value.is_whole ? quantity_count(value.whole) : quantity_number(value.real);
    case CELL_SHARE:
        return quantity_share(value.real, 1);
    case CELL_BYTES:
        return quantity_bytes(value.real);
    default:
        return quantity_bandwidth(value.real);
    }
}

static int widest_cell(const struct column *column, const struct summary *summary,
                       const struct rows *rows)
{
    int widest = 0;
    double largest = -1;
    for (uint32_t i = 0; i < rows->list.count; i++) {
        struct cell cell = column->value(summary, &rows->list.at[i]);
        /* Writing a figure is slow, and of these two kinds the largest is the widest. */
        bool grows = column->kind == CELL_SHARE || (column->kind == CELL_COUNT && cell.is_whole);
        if (!cell.is_known || cell.is_dull || (grows && cell.real <= largest))
            continue;
        int width = quantity_width(column_text(column, summary, &rows->list.at[i]).text);
        widest = width > widest ? width : widest;
        largest = cell.real;
    }
    return widest;
}

struct table_layout columns_lay_out(const struct summary *summary, const struct rows *rows)
{
    struct table_layout all = columns_in(IN_TABLES, NULL);
    struct table_layout layout = {0};
    for (size_t at = 0; at < all.count; at++) {
        int widest = widest_cell(all.columns[at], summary, rows);
        if (widest == 0)
            continue;
        int header = quantity_width(all.columns[at]->header);
        layout.columns[layout.count] = all.columns[at];
        layout.widths[layout.count++] = header > widest ? header : widest;
    }
    return layout;
}

char *columns_label_in_table(const struct summary *summary, const struct row *row)
{
    const char *before = row->role == ROW_CALLER ? "from " : row->role == ROW_CALLEE ? "to " : "";
    char binary[128];
    zone_label_binary(binary, sizeof binary, summary->labels, summary->zones.at[row->zone].id);
    char *label = summary_zone_label(summary, row->zone);
    if (!label || (!before[0] && !row->is_reentry && !binary[0]))
        return label;
    char *text = text_format("%s%s%s%s", before, label, row->is_reentry ? " (again)" : "", binary);
    free(label);
    return text;
}
