#include "formats/listing_report.h"

#include "formats/listing_rows.h"
#include "symbols/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { INSTRUCTION_WIDTH = 44 };

struct page {
    FILE *to;
    int cost_width; /* 0 without costs */
    bool begins_paragraph;
};

static void print_string(FILE *to, const char *string)
{
    safe_text_print(to, text_of_string(string));
}

static void print_row(const struct listing_row *row, void *context)
{
    struct page *page = context;
    FILE *to = page->to;
    if (page->begins_paragraph || row->kind == ROW_HEADING)
        fputc('\n', to);
    page->begins_paragraph = false;
    if (row->kind == ROW_HEADING) {
        fprintf(to, "%s:\n", row->text);
        return;
    }
    if (page->cost_width > 0)
        fprintf(to, "%c %*s%s %6s  ", row->is_hot ? '>' : ' ',
                page->cost_width - quantity_width(row->self.text), "", row->self.text,
                row->share.text);
    const char *text = row->text + strspn(row->text, " ");
    fprintf(to, "%*s%s%s", row->kind == ROW_LINE ? 0 : 10, row->where, *text ? "  " : "", text);
    int gap = INSTRUCTION_WIDTH - quantity_width(text);
    if (row->inlined[0])
        fprintf(to, "%*s  [inlined %s]", gap > 0 ? gap : 0, "", row->inlined);
    if (row->called.text[0])
        fprintf(to, "  [+%s in calls]", row->called.text);
    fputc('\n', to);
}

static void print_figures(FILE *to, const struct report *report, uint32_t zone)
{
    const struct summary *summary = &report->whole.summary;
    const struct summary_zone *shown = &summary->zones.at[zone];
    const uint64_t costs[] = {shown->figures.self, shown->figures.total};
    /* Calls that are known in part have no total, and their self is the count itself. */
    bool has_costs = !summary_shows_counts(summary);
    for (size_t i = 0; has_costs && i < COUNT_OF(costs); i++)
        fprintf(to, "%s %s (%s)", i == 0 ? "self" : "    total",
                quantity_with_unit((double)costs[i], summary->measure.unit).text,
                summary_share(summary, costs[i]).text);
    if (summary_knows_calls(summary, &shown->figures))
        fprintf(to, "%scalls %s", has_costs ? "    " : "",
                quantity_count(shown->figures.calls).text);
    else if (!has_costs)
        fputs("calls unknown", to);
    /* A time does not say by its unit which measure it is. */
    if (!summary->measure.unit[0] && !summary_has_calls_in_detail(summary))
        fprintf(to, "    event %s", summary->measure.name);
    if (summary_has_calls_in_detail(summary) && shown->single.p50 != NO_FIGURE &&
        shown->single.p99 != NO_FIGURE)
        fprintf(to, "    p50 %s    p99 %s", summary_cost(summary, shown->single.p50).text,
                summary_cost(summary, shown->single.p99).text);
    fputc('\n', to);
    for (uint32_t i = 0; i < report->notices.count; i++) {
        if (strcmp(report->notices.at[i].code, "calls-unknown") == 0)
            continue;
        report_print_notice(to, &report->notices.at[i]);
        fputc('\n', to);
    }
}

/* Without a profile, `summary` is NULL. */
static void print_heading(FILE *to, const struct listing *listing, const struct summary *summary,
                          uint32_t zone)
{
    char *brief = NULL;
    if (strlen(listing->full_name) > LONGEST_ROW_TEXT)
        brief = summary ? zone_label(summary->labels, summary->zones.at[zone].id)
                        : symbol_short_name(listing->full_name);
    print_string(to, brief ? brief : listing->full_name);
    free(brief);
    fputc('\n', to);
    if (listing->definition.line > 0) {
        print_string(to, listing->files.at[listing->definition.file].path);
        fprintf(to, ":%" PRIu32 "    ", listing->definition.line);
    }
    if (listing->code.path) {
        fputs("in ", to);
        print_string(to, listing_binary(listing));
        fputc('\n', to);
    }
}

static void print_notes(FILE *to, const struct listing *listing)
{
    for (uint32_t i = 0; i < listing->note_count; i++) {
        fputs("note: ", to);
        print_string(to, listing->notes[i].cause);
        fputs(listing->notes[i].advice[0] ? " " : "", to);
        print_string(to, listing->notes[i].advice);
        fputc('\n', to);
    }
}

bool listing_report_write(FILE *to, const struct listing *listing, const struct report *report,
                          uint32_t zone)
{
    struct page page = {.to = to};
    struct listing_rows rows = {listing, .shows_time = report && !profile_unit(report->profile)[0],
                                .visit = print_row, .context = &page};
    listing_rows_rank(&rows);
    uint64_t largest = larger_of(rows.line_costs[0], rows.instruction_costs[0]);
    page.cost_width = largest && rows.shows_time
                          ? (int)strlen("1.23 ms")
                          : quantity_width(listing_rows_cost(&rows, largest).text);
    print_heading(to, listing, report ? &report->whole.summary : NULL, zone);
    if (report)
        print_figures(to, report, zone);
    print_notes(to, listing);
    if (largest > 0 && listing->parts.count > 0) {
        fprintf(to, "\nhottest %s, by their share of the function's self cost:\n",
                rows.line_costs[0] > 0 ? "lines" : "instructions");
        listing_rows_hottest(&rows);
    }
    page.begins_paragraph = true;
    return listing_rows_code(&rows);
}
