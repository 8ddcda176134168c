/* A report's rows as CSV (RFC 4180), with raw figures. Warnings go to the error stream. */
#include "analysis/ranks.h"
#include "formats/report_parts.h"
#include "view/columns.h"
#include "view/notes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Quotes do not stop a spreadsheet from running a formula; a leading apostrophe does. */
bool csv_write_text(FILE *to, struct text text)
{
    char *safe = safe_text(text, KEEP_LINE_BREAKS);
    if (!safe)
        return false;
    char first = safe[strspn(safe, " \t\n")];
    bool looks_like_formula = first != '\0' && strchr("=+-@", first);
    const char *quote = looks_like_formula || strpbrk(safe, "\",;\t\n") ? "\"" : "";
    fprintf(to, "%s%s", quote, looks_like_formula ? "'" : "");
    for (const char *at = safe; *at; at++) {
        if (*at == '"')
            fputc('"', to);
        fputc(*at, to);
    }
    fputs(quote, to);
    free(safe);
    return true;
}

/* Columns stay where they were released, among the other fields. Newer ones come last. */
enum { AFTER_LINE, AFTER_UNIT, AFTER_ADDRESS, AT_END, COLUMN_GROUPS };

static void group_columns(struct table_layout groups[COLUMN_GROUPS], const struct summary *summary)
{
    static const char *const released[AT_END][11] = {
        {"calls", "self", "total", "bytes", "max_depth", "min", "max", "p50", "p90", "p99"},
        {"heat"},
        {"code_size", "compilations", "per_run"}};
    struct table_layout all = columns_in(IN_CSV, summary);
    bool is_placed[COLUMNS_MAX] = {false};
    for (size_t group = 0; group < AT_END; group++)
        for (const char *const *key = released[group]; *key; key++)
            for (size_t at = 0; at < all.count; at++)
                if (strcmp(all.columns[at]->key, *key) == 0) {
                    groups[group].columns[groups[group].count++] = all.columns[at];
                    is_placed[at] = true;
                }
    for (size_t at = 0; at < all.count; at++)
        if (!is_placed[at])
            groups[AT_END].columns[groups[AT_END].count++] = all.columns[at];
}

static void write_keys(FILE *to, const struct table_layout *group)
{
    for (size_t at = 0; at < group->count; at++)
        fprintf(to, ",%s", group->columns[at]->key);
}

static void write_values(FILE *to, const struct table_layout *group, const struct summary *summary,
                         const struct row *row)
{
    for (size_t at = 0; at < group->count; at++) {
        struct cell cell = group->columns[at]->value(summary, row);
        fputc(',', to);
        if (cell.is_whole)
            fprintf(to, "%" PRIu64, cell.whole);
        else if (cell.is_known)
            fprintf(to, group->columns[at]->kind == CELL_SHARE ? "%.4f" : "%.15g", cell.real);
    }
}

static void write_spread_fields(FILE *to, const struct ranks *ranks, const struct spread *spread,
                                bool are_known)
{
    if (are_known)
        fprintf(to, ",%" PRIu64 ",%.15g,%" PRIu64 ",%.6g,%u", spread->min,
                spread_mean(ranks, spread), spread->max, spread_imbalance(ranks, spread),
                spread->slowest);
    else
        fputs(",,,,,", to);
}

static bool write_row(FILE *to, const struct report *report, const struct report_table *table,
                      const struct row *row, const struct table_layout *groups,
                      const struct ranks *ranks)
{
    const struct profile *profile = report->profile;
    const struct summary *summary = &table->summary;
    const struct profile_process *process =
        table->thread ? &profile->processes.at[table->thread->process] : NULL;
    const struct profile_zone *zone =
        row->zone == 0 ? NULL : &profile->zones.at[summary->zones.at[row->zone].id];
    bool has_file = zone && zone->file != NO_INDEX;
    bool succeeded = csv_write_text(to, summary_zone_name(summary, row->zone));
    fputc(',', to);
    succeeded &= !has_file || csv_write_text(to, profile->texts.at[zone->file]);
    fputc(',', to);
    if (has_file && zone->line > 0)
        fprintf(to, "%u", zone->line);
    write_values(to, &groups[AFTER_LINE], summary, row);
    fprintf(to, ",%s", quantity_unit_name(summary->measure.unit));
    write_values(to, &groups[AFTER_UNIT], summary, row);
    if (report->options.query.view == VIEW_TREE)
        fprintf(to, ",%u", row->indent);
    else if (report->options.query.view == VIEW_GRAPH)
        fprintf(to, ",%s", row_role_name(row));
    if (process) {
        fprintf(to, ",%u,%u,", process->facts.pid, table->thread->tid);
        succeeded &= csv_write_text(to, profile->texts.at[table->thread->name]);
    }
    if (zone && zone->kind == ZONE_BLOCK)
        fprintf(to, ",0x%" PRIx64, zone->guest_address);
    else if (groups[AFTER_ADDRESS].count > 0)
        fputc(',', to);
    write_values(to, &groups[AFTER_ADDRESS], summary, row);
    if (ranks->zones && process) {
        fputc(',', to);
        if (process->launch.has_rank)
            fprintf(to, "%u", process->launch.rank);
    } else if (ranks->zones) {
        write_spread_fields(to, ranks, &ranks->zones[row->zone].self, row->role == ROW_ZONE);
        write_spread_fields(to, ranks, &ranks->zones[row->zone].total, row->role == ROW_ZONE);
    }
    write_values(to, &groups[AT_END], summary, row);
    fputc('\n', to);
    return succeeded;
}

static void write_header(FILE *to, const struct report_options *options,
                         const struct table_layout *groups, bool has_ranks)
{
    static const char *const view_fields[] = {
        [VIEW_FLAT] = "", [VIEW_TREE] = ",depth", [VIEW_GRAPH] = ",role"};
    static const char spread_fields[] =
        ",rank_self_min,rank_self_mean,rank_self_max,rank_self_imbalance,rank_self_slowest"
        ",rank_total_min,rank_total_mean,rank_total_max,rank_total_imbalance,rank_total_slowest";
    fputs("name,file,line", to);
    write_keys(to, &groups[AFTER_LINE]);
    fputs(",unit", to);
    write_keys(to, &groups[AFTER_UNIT]);
    fprintf(to, "%s%s%s", view_fields[options->query.view],
            options->by_thread ? ",pid,tid,thread" : "",
            groups[AFTER_ADDRESS].count > 0 ? ",guest_address" : "");
    write_keys(to, &groups[AFTER_ADDRESS]);
    if (has_ranks)
        fputs(options->by_thread ? ",rank" : spread_fields, to);
    write_keys(to, &groups[AT_END]);
    fputc('\n', to);
}

void report_warn_of_notices(const struct report *report)
{
    for (uint32_t i = 0; i < report->notices.count; i++) {
        fprintf(stderr, "lapse: %s", notice_heading(&report->notices.at[i], false));
        report_print_notice(stderr, &report->notices.at[i]);
        fputc('\n', stderr);
    }
}

bool csv_report_write(FILE *to, const struct report *report)
{
    uint32_t count;
    const struct report_table *tables = report_tables(report, &count);
    struct table_layout groups[COLUMN_GROUPS] = {{0}};
    struct ranks ranks;
    bool succeeded = ranks_build(&ranks, &report->whole.summary);
    group_columns(groups, &report->whole.summary);
    write_header(to, &report->options, groups, ranks.zones != NULL);
    for (uint32_t at = 0; at < count; at++)
        for (uint32_t i = 0; succeeded && i < tables[at].rows.list.count; i++)
            succeeded =
                write_row(to, report, &tables[at], &tables[at].rows.list.at[i], groups, &ranks);
    free(ranks.zones);
    report_warn_of_notices(report);
    return succeeded;
}
