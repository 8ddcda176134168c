/* A comparison as text, Markdown or JSON. */
#ifndef LAPSE_FORMATS_DIFF_REPORT_H
#define LAPSE_FORMATS_DIFF_REPORT_H

#include "analysis/diff.h"
#include "view/notices.h"

#include <stdio.h>

struct diff_report {
    const struct diff *diff;
    const char *sources[SIDES];
    const notice_list *notices;
    uint32_t limit; /* on rows, past which only failures are shown; 0 is none */
};

/* Each returns false if memory runs out. */
bool diff_write_table(FILE *to, const struct diff_report *report, bool as_markdown);
bool diff_write_json(FILE *to, const struct diff_report *report);
/* A line for each zone that fails the gate, first those that grew in themselves; then the whole. */
bool diff_write_failures(FILE *to, const struct diff *diff, const char *prefix);

/* The words of the table, which the web view shows too. */

/* Such as "+12.5% ±3.1", or empty. */
struct quantity diff_change_text(const struct diff_row *row, enum compared_figure figure);
/* How many of the compared figures are worth a column. */
enum compared_figure diff_figures_shown(const struct diff_report *report);
const char *diff_figure_title(const struct diff *diff, enum compared_figure figure);
const char *diff_verdict_text(const struct diff_row *row);
/* Both sides, and the change of the whole. */
void diff_write_title(FILE *to, const struct diff_report *report);
/* A sentence on what ± means, or nothing. */
void diff_write_meaning_of_margin(FILE *to, const struct diff *diff, const char *line_break);

static inline bool diff_report_shows(const struct diff_report *report, uint32_t row)
{
    return report->limit == 0 || row < report->limit || report->diff->rows.at[row].fails_gate;
}

#endif
