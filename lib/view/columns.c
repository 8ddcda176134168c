#include "view/columns.h"

#include "text/safe_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct quantity empty_cell = {""};

static struct quantity self_cell(const struct summary *summary, const struct row *row)
{
    return row_has_self(summary, row) ? summary_cost(summary, row->figures.self) : empty_cell;
}

static struct quantity self_share_cell(const struct summary *summary, const struct row *row)
{
    return row_has_self(summary, row) ? summary_share(summary, row->figures.self) : empty_cell;
}

static struct quantity total_cell(const struct summary *summary, const struct row *row)
{
    return summary_cost(summary, row->figures.total);
}

static struct quantity total_share_cell(const struct summary *summary, const struct row *row)
{
    return summary_share(summary, row->figures.total);
}

static struct quantity calls_cell(const struct summary *summary, const struct row *row)
{
    return summary->parts == 1 ? quantity_count(row->figures.calls)
                               : quantity_number(summary_value(summary, row->figures.calls));
}

static struct quantity raw_self_cell(const struct summary *summary, const struct row *row)
{
    uint64_t own = summary->zones.at[row->zone].own;
    return row->role == ROW_ZONE && own > 0 ? summary_cost(summary, row->figures.self + own)
                                            : empty_cell;
}

/* Single calls are known for a zone, not for a path or an edge. */
static struct quantity single_call_cell(const struct summary *summary, const struct row *row,
                                        uint64_t ns)
{
    return row->role == ROW_ZONE && ns != NO_FIGURE
               ? quantity_cost((double)ns, profile_unit(summary->profile))
               : empty_cell;
}

static struct quantity p50_cell(const struct summary *summary, const struct row *row)
{
    return single_call_cell(summary, row, summary->zones.at[row->zone].single.p50);
}

static struct quantity p99_cell(const struct summary *summary, const struct row *row)
{
    return single_call_cell(summary, row, summary->zones.at[row->zone].single.p99);
}

static struct quantity max_cell(const struct summary *summary, const struct row *row)
{
    return single_call_cell(summary, row, summary->zones.at[row->zone].single.max);
}

static struct quantity depth_cell(const struct summary *summary, const struct row *row)
{
    uint32_t depth = summary->zones.at[row->zone].max_depth;
    return row->role == ROW_ZONE && depth > 1 ? quantity_count(depth) : empty_cell;
}

static struct quantity bytes_cell(const struct summary *summary, const struct row *row)
{
    (void)summary;
    return row->figures.bytes ? quantity_bytes((double)row->figures.bytes) : empty_cell;
}

static struct quantity bandwidth_cell(const struct summary *summary, const struct row *row)
{
    if (row->figures.bytes == 0 || row->figures.total == 0 || profile_unit(summary->profile)[0])
        return empty_cell;
    return quantity_bandwidth((double)row->figures.bytes * 1e9 / (double)row->figures.total);
}

static const struct profile_zone *block_of_row(const struct summary *summary, const struct row *row)
{
    const struct profile_zone *zone =
        row->zone ? &summary->profile->zones.at[summary->zones.at[row->zone].id] : NULL;
    return zone && zone->kind == ZONE_BLOCK ? zone : NULL;
}

static struct quantity per_run_cell(const struct summary *summary, const struct row *row)
{
    return block_of_row(summary, row) && row->figures.calls > 0
               ? quantity_cost((double)row->figures.total / (double)row->figures.calls,
                               profile_unit(summary->profile))
               : empty_cell;
}

static struct quantity code_cell(const struct summary *summary, const struct row *row)
{
    const struct profile_zone *zone = block_of_row(summary, row);
    return zone && zone->block.code_size ? quantity_bytes(zone->block.code_size) : empty_cell;
}

static struct quantity compilations_cell(const struct summary *summary, const struct row *row)
{
    const struct profile_zone *zone = block_of_row(summary, row);
    return zone && zone->block.compilations > 1 ? quantity_count(zone->block.compilations)
                                                : empty_cell;
}

static struct quantity heat_cell(const struct summary *summary, const struct row *row)
{
    return summary->parts > 1 ? quantity_share(row->figures.heat, 1) : empty_cell;
}

static const struct column all_columns[] = {
    {"self", self_cell, false},        {"%", self_share_cell, true},
    {"total", total_cell, false},      {"%", total_share_cell, true},
    {"calls", calls_cell, false},      {"heat", heat_cell, true},
    {"raw self", raw_self_cell, true}, {"per run", per_run_cell, true},
    {"code", code_cell, true},         {"compiled", compilations_cell, true},
    {"p50", p50_cell, true},           {"p99", p99_cell, true},
    {"max", max_cell, true},           {"depth", depth_cell, true},
    {"bytes", bytes_cell, true},       {"bandwidth", bandwidth_cell, true},
};

const struct column *columns_at(size_t index)
{
    return &all_columns[index];
}

struct table_layout columns_lay_out(const struct summary *summary, const struct rows *rows)
{
    struct table_layout layout = {0};
    for (size_t at = 0; at < COUNT_OF(all_columns); at++) {
        const struct column *column = &all_columns[at];
        int widest = 0;
        for (uint32_t i = 0; i < rows->list.count; i++) {
            int width = quantity_width(column->cell(summary, &rows->list.at[i]).text);
            widest = width > widest ? width : widest;
        }
        if (widest == 0 && column->is_optional)
            continue;
        int header = quantity_width(column->header);
        layout.columns[layout.count] = column;
        layout.widths[layout.count++] = header > widest ? header : widest;
    }
    return layout;
}

char *columns_label(const struct summary *summary, const struct row *row)
{
    const char *before = row->role == ROW_CALLER ? "from " : row->role == ROW_CALLEE ? "to " : "";
    const char *after = row->is_reentry ? " (again)" : "";
    char *label = zone_label(summary->labels, summary->zones.at[row->zone].id);
    if (!label || (!before[0] && !after[0]))
        return label;
    size_t size = strlen(before) + strlen(label) + strlen(after) + 1;
    char *text = malloc(size);
    if (text)
        snprintf(text, size, "%s%s%s", before, label, after);
    free(label);
    return text;
}
