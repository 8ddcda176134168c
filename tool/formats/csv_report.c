/* A report's rows as CSV (RFC 4180), with raw figures. Warnings go to the error stream. */
#include "analysis/ranks.h"
#include "formats/formats.h"
#include "text/safe_text.h"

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

static void write_figure_fields(FILE *to, const uint64_t *figures, size_t count, bool are_known)
{
    for (size_t i = 0; i < count; i++) {
        fputc(',', to);
        if (are_known && figures[i] != NO_FIGURE)
            fprintf(to, "%" PRIu64, figures[i]);
    }
}

static bool has_blocks(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->zones.count; i++)
        if (profile->zones.at[i].kind == ZONE_BLOCK)
            return true;
    return false;
}

static void write_block_fields(FILE *to, const struct profile_zone *zone,
                               const struct figures *figures)
{
    if (zone && zone->kind == ZONE_BLOCK)
        fprintf(to, ",0x%" PRIx64 ",%u,%u,%.6g", zone->guest_address, zone->block.code_size,
                zone->block.compilations,
                (double)figures->total / (double)larger_of(figures->calls, 1));
    else
        fputs(",,,,", to);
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

static void write_rank_fields(FILE *to, const struct report_table *table, const struct row *row,
                              const struct ranks *ranks)
{
    if (table->thread) {
        const struct launch *launch =
            &table->summary.profile->processes.at[table->thread->process].launch;
        write_figure_fields(to, &(uint64_t){launch->rank}, 1, launch->has_rank);
        return;
    }
    write_spread_fields(to, ranks, &ranks->zones[row->zone].self, row->role == ROW_ZONE);
    write_spread_fields(to, ranks, &ranks->zones[row->zone].total, row->role == ROW_ZONE);
}

static bool write_row(FILE *to, const struct report *report, const struct report_table *table,
                      const struct row *row, bool with_blocks, const struct ranks *ranks)
{
    const struct profile *profile = report->profile;
    const struct summary_zone *zone = &table->summary.zones.at[row->zone];
    const struct profile_zone *place = row->zone == 0 ? NULL : &profile->zones.at[zone->id];
    bool has_place = place && place->file != NO_INDEX;
    bool succeeded = csv_write_text(to, summary_zone_name(&table->summary, row->zone));
    fputc(',', to);
    succeeded &= !has_place || csv_write_text(to, profile->texts.at[place->file]);
    const struct summary *summary = &table->summary;
    const uint64_t line = has_place && place->line > 0 ? place->line : NO_FIGURE;
    const uint64_t sums[] = {row->figures.calls,
                             row_has_self(summary, row) ? row->figures.self : NO_FIGURE,
                             row->figures.total};
    const uint64_t singles[] = {zone->max_depth,  zone->single.min, zone->single.max,
                                zone->single.p50, zone->single.p90, zone->single.p99};
    write_figure_fields(to, &line, 1, true);
    for (size_t i = 0; summary->parts > 1 && i < COUNT_OF(sums); i++)
        fprintf(to, ",%.15g", summary_value(summary, sums[i]));
    write_figure_fields(to, sums, summary->parts > 1 ? 0 : COUNT_OF(sums), true);
    write_figure_fields(to, &row->figures.bytes, 1, summary_has_calls_in_detail(summary));
    write_figure_fields(to, singles, COUNT_OF(singles),
                        row->role == ROW_ZONE && summary_has_calls_in_detail(summary));
    fprintf(to, ",%s", quantity_unit_name(profile_unit(profile)));
    if (summary->parts > 1)
        fprintf(to, ",%.4f", row->figures.heat);
    if (report->options.query.view == VIEW_TREE)
        fprintf(to, ",%u", row->indent);
    else if (report->options.query.view == VIEW_GRAPH)
        fprintf(to, ",%s", formats_role_name(row->role));
    if (table->thread) {
        fprintf(to, ",%u,%u,", profile->processes.at[table->thread->process].facts.pid,
                table->thread->tid);
        succeeded &= csv_write_text(to, profile->texts.at[table->thread->name]);
    }
    if (with_blocks)
        write_block_fields(to, place, &row->figures);
    if (ranks->zones)
        write_rank_fields(to, table, row, ranks);
    fputc('\n', to);
    return succeeded;
}

bool csv_report_write(FILE *to, const struct report *report)
{
    static const char *const view_columns[] = {
        [VIEW_FLAT] = "", [VIEW_TREE] = ",depth", [VIEW_GRAPH] = ",role"};
    static const char spread_columns[] =
        ",rank_self_min,rank_self_mean,rank_self_max,rank_self_imbalance,rank_self_slowest"
        ",rank_total_min,rank_total_mean,rank_total_max,rank_total_imbalance,rank_total_slowest";
    uint32_t count;
    const struct report_table *tables = report_tables(report, &count);
    bool with_blocks = has_blocks(report->profile);
    struct ranks ranks;
    bool succeeded = ranks_build(&ranks, &report->whole.summary);
    fprintf(
        to, "name,file,line,calls,self,total,bytes,max_depth,min,max,p50,p90,p99,unit%s%s%s%s%s\n",
        report->whole.summary.parts > 1 ? ",heat" : "", view_columns[report->options.query.view],
        report->options.by_thread ? ",pid,tid,thread" : "",
        with_blocks ? ",guest_address,code_size,compilations,per_run" : "",
        !ranks.zones                ? ""
        : report->options.by_thread ? ",rank"
                                    : spread_columns);
    for (uint32_t at = 0; at < count; at++)
        for (uint32_t i = 0; succeeded && i < tables[at].rows.list.count; i++)
            succeeded = write_row(to, report, &tables[at], &tables[at].rows.list.at[i], with_blocks,
                                  &ranks);
    free(ranks.zones);
    for (uint32_t i = 0; i < report->notices.count; i++) {
        fputs("lapse: warning: ", stderr);
        report_print_notice(stderr, &report->notices.at[i]);
        fputc('\n', stderr);
    }
    return succeeded;
}
