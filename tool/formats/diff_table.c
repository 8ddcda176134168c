/* A comparison for people: aligned text, or Markdown for a pull request. */
#include "formats/diff_report.h"
#include "formats/grid.h"
#include "formats/markdown.h"
#include "view/text_report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct quantity show_figure(const struct diff *diff, enum compared_figure measure,
                                   double value)
{
    bool is_count = value == floor(value) && value < 0x1p64;
    return isnan(value)                    ? (struct quantity){"-"}
           : measure == COMPARED_BANDWIDTH ? quantity_bandwidth(value)
           : measure != COMPARED_CALLS && !diff_is_of_calls(diff)
               ? quantity_cost(value, diff->measure.unit)
           : is_count ? quantity_count((uint64_t)value)
                      : quantity_number(value);
}

/* Such as "+12.5% ±3.1". */
static struct quantity show_change(const struct change *change)
{
    struct quantity shown = {""};
    double percent = change_percent(change, change_amount(change));
    double margin = change_percent(change, change->margin);
    if (!isfinite(percent) || (percent == 0 && !(margin > 0)))
        return shown;
    int digits = fabs(percent) < 0.1 && !(margin > 0.1) ? 3 : fabs(percent) < 1000;
    int length = snprintf(shown.text, sizeof shown.text, "%+.*f%%", digits, percent);
    if (margin > 0 && length < (int)sizeof shown.text)
        snprintf(shown.text + length, sizeof shown.text - (size_t)length, " ±%.*f",
                 margin < 1000 ? digits : 0, margin);
    return shown;
}

struct quantity diff_change_text(const struct diff_row *row, enum compared_figure figure)
{
    struct change change = row->changes[figure];
    change.margin = figure <= COMPARED_TOTAL ? change.margin : 0;
    return row->verdict == VERDICT_VANISHED ? (struct quantity){""} : show_change(&change);
}

const char *diff_verdict_text(const struct diff_row *row)
{
    return row->verdict == VERDICT_UNKNOWN ? "" : diff_verdict_names[row->verdict];
}

enum compared_figure diff_figures_shown(const struct diff_report *report)
{
    const struct diff *diff = report->diff;
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        const double *bandwidths = diff->rows.at[i].changes[COMPARED_BANDWIDTH].typical;
        if (diff_report_shows(report, i) &&
            (bandwidths[SIDE_BEFORE] > 0 || bandwidths[SIDE_AFTER] > 0))
            return COMPARED_FIGURES;
    }
    return diff->is_of_counts                            ? COMPARED_TOTAL
           : diff->lacks_calls || diff_is_of_calls(diff) ? COMPARED_CALLS
                                                         : COMPARED_BANDWIDTH;
}

const char *diff_figure_title(const struct diff *diff, enum compared_figure figure)
{
    return diff_figure_names[diff->is_of_counts ? COMPARED_CALLS : figure];
}

static char *label_of_row(const struct diff *diff, const struct diff_row *row)
{
    char *label = zone_label(&diff->labels, row->zone);
    if (!label || row->count != COUNT_ON_EDGES)
        return label;
    char *longer = text_format("%s (from counted callers)", label);
    free(label);
    return longer;
}

static void add_row(struct grid *grid, const struct diff *diff, const struct diff_row *row,
                    enum compared_figure measures)
{
    for (enum compared_figure measure = 0; measure < measures; measure++) {
        struct change change = row->changes[measure];
        struct quantity shown[SIDES];
        for (uint32_t side = 0; side < SIDES; side++)
            shown[side] = show_figure(diff, measure, row->is_on[side] ? change.typical[side] : NAN);
        bool is_same = change_amount(&change) == 0 ||
                       (isnan(change.typical[SIDE_BEFORE]) && isnan(change.typical[SIDE_AFTER]));
        /* A dash would say that the function is not there. */
        for (uint32_t side = 0; side < SIDES; side++)
            if (measure != COMPARED_BANDWIDTH && row->is_on[side] && isnan(change.typical[side]))
                shown[side] = (struct quantity){.text = {is_same ? '\0' : '?'}};
        if (is_same)
            grid_add(grid, "%s", shown[row->is_on[SIDE_AFTER]].text);
        else
            grid_add(grid, "%s → %s", shown[SIDE_BEFORE].text, shown[SIDE_AFTER].text);
        grid_add(grid, "%s", diff_change_text(row, measure).text);
    }
    grid_add(grid, "%s", diff_verdict_text(row));
    grid_take(grid, label_of_row(diff, row));
}

static bool write_rows(struct sheet sheet, const struct diff_report *report)
{
    const struct diff *diff = report->diff;
    struct grid grid = {0};
    enum compared_figure measures = diff_figures_shown(report);
    uint32_t left_out = 0;
    for (enum compared_figure measure = 0; measure < measures; measure++) {
        grid_add(&grid, "%s", diff_figure_title(diff, measure));
        grid_add(&grid, "change");
    }
    grid_add(&grid, "%s", diff->certainty == CERTAINTY_NONE && !diff->is_sampled ? "" : "verdict");
    grid_add(&grid, "zone");
    grid_end_header(&grid);
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        if (diff_report_shows(report, i))
            add_row(&grid, diff, &diff->rows.at[i], measures);
        else
            left_out++;
    }
    bool succeeded = grid_finish(&grid, sheet);
    if (left_out > 0)
        fprintf(sheet.markup, "%s… and %s more\n", sheet_is_markdown(sheet) ? "\n" : "  ",
                quantity_count(left_out).text);
    return succeeded;
}

/* Such as "1.00 ms to 1.25 ms, +25.0%". */
static void write_growth(FILE *to, const struct diff *diff, const char *start,
                         const struct change *change, const char *arrow, const char *place)
{
    struct quantity percent = show_change(change);
    fprintf(to, "%s%s %s %s%s%s%s", start,
            quantity_cost(change->typical[SIDE_BEFORE], diff->measure.unit).text, arrow,
            quantity_with_unit(change->typical[SIDE_AFTER], diff->measure.unit).text, place,
            percent.text[0] ? ", " : "", percent.text);
}

void diff_write_title(FILE *to, const struct diff_report *report)
{
    const struct diff *diff = report->diff;
    for (uint32_t side = 0; side < SIDES; side++) {
        fputs(side == SIDE_AFTER ? " → " : "", to);
        safe_text_print(to, text_of_string(report->sources[side]));
        if (diff->runs[side].count > 1)
            fprintf(to, " (%u runs)", diff->runs[side].count);
    }
    if (!(diff->measure.known & KNOWN_ON_TRACKS) &&
        strcmp(diff->measure.name, diff->measure.unit) != 0)
        fprintf(to, ", %s", diff->measure.name);
    write_growth(to, diff, ": ", &diff->whole, "→",
                 diff->measure.known & KNOWN_ON_TRACKS ? " in zones" : " in all");
}

/* A slowdown fails the gate for each of its callers too, so those come last. */
enum blame { BLAME_ITSELF, BLAME_NEW, BLAME_CALLEES, BLAMES };

static enum blame blame_of(const struct diff_row *row)
{
    if (row->verdict == VERDICT_NEW)
        return BLAME_NEW;
    return 2 * change_amount(&row->changes[COMPARED_SELF]) >=
                   change_amount(&row->changes[row->gated])
               ? BLAME_ITSELF
               : BLAME_CALLEES;
}

static bool write_failure(FILE *to, const struct diff *diff, const struct diff_row *row,
                          const char *prefix)
{
    static const char *const places[BLAMES] = {", mostly in the zone itself", "",
                                               ", mostly in the zones that it calls"};
    char *label = label_of_row(diff, row);
    if (!label)
        return false;
    fprintf(to, "%s'%s' ", prefix, label);
    free(label);
    if (row->verdict == VERDICT_NEW)
        fprintf(to, "is new, and the whole grew by %s", show_change(&diff->whole).text);
    else
        write_growth(to, diff, "grew from ", &row->changes[row->gated], "to", "");
    fprintf(to, ", above the limit of %g%%%s.\n", diff->gate_percent,
            diff->is_of_counts ? "" : places[blame_of(row)]);
    return true;
}

bool diff_write_failures(FILE *to, const struct diff *diff, const char *prefix)
{
    bool succeeded = true;
    for (enum blame blame = 0; blame < BLAMES; blame++)
        for (uint32_t i = 0; i < diff->rows.count; i++)
            if (diff->rows.at[i].fails_gate && blame_of(&diff->rows.at[i]) == blame)
                succeeded &= write_failure(to, diff, &diff->rows.at[i], prefix);
    if (diff->whole_fails_gate) {
        fprintf(to, "%sthe whole ", prefix);
        write_growth(to, diff, "grew from ", &diff->whole, "to", "");
        fprintf(to, ", above the limit of %g%%.\n", diff->gate_percent);
    }
    return succeeded;
}

static void write_pass(FILE *to, const struct diff *diff)
{
    if (isnan(diff->gate_percent) || diff->failures > 0)
        return;
    fprintf(to, "\nThe gate passes: nothing has surely grown by more than %g%%.",
            diff->gate_percent);
    if (diff->doubts > 0)
        fprintf(to, " But %u total%s grew by more, within the noise: more runs would tell.",
                diff->doubts, diff->doubts == 1 ? "" : "s");
    if (diff->uncounted > 0)
        fprintf(to, " But the calls of %s function%s are unknown, and were not judged.",
                quantity_count(diff->uncounted).text, diff->uncounted == 1 ? "" : "s");
    fputc('\n', to);
}

static bool has_any_margin(const struct diff *diff)
{
    for (uint32_t i = 0; i < diff->rows.count; i++)
        for (size_t figure = 0; figure < COMPARED_FIGURES; figure++)
            if (diff->rows.at[i].changes[figure].margin > 0)
                return true;
    return diff->whole.margin > 0;
}

void diff_write_meaning_of_margin(FILE *to, const struct diff *diff, const char *line_break)
{
    if (!has_any_margin(diff))
        return;
    if (diff->certainty == CERTAINTY_INTERVAL)
        fprintf(
            to,
            "%s± is a %g%% confidence interval, in points, that holds for all %s zones at once.%s",
            line_break, 100 * DIFF_CONFIDENCE, quantity_count(diff->rows.count).text, line_break);
    else if (diff->is_sampled)
        fprintf(to, "%s± is the noise of sampling alone, in points. The machine adds its own.%s",
                line_break, line_break);
}

bool diff_write_table(FILE *to, const struct diff_report *report, bool as_markdown)
{
    const struct diff *diff = report->diff;
    struct sheet sheet;
    if (!markdown_open_sheet(&sheet, to, as_markdown))
        return false;
    bool succeeded = true;
    fputs(as_markdown ? "### " : "", to);
    diff_write_title(sheet.words, report);
    fputc('\n', to);
    /* On a pull request, the verdict comes first. */
    if (as_markdown)
        write_pass(to, diff);
    fputc('\n', to);
    if (as_markdown && diff->failures > 0) {
        succeeded = diff_write_failures(sheet.words, diff, "Fails: ");
        fputc('\n', to);
    }
    succeeded &= write_rows(sheet, report);
    diff_write_meaning_of_margin(to, diff, "\n");
    if (!as_markdown)
        write_pass(to, diff);
    text_report_write_notices(sheet, report->notices, false);
    markdown_close_sheet(sheet);
    return succeeded;
}
