/* Draws a report as aligned text. */
#ifndef LAPSE_VIEW_TEXT_REPORT_H
#define LAPSE_VIEW_TEXT_REPORT_H

#include "view/report.h"

/* Returns false if memory runs out. */
INTERNAL bool text_report_write(FILE *to, const struct report *report);
/* Its two halves, for a caller that has more to say between them. */
INTERNAL bool text_report_write_tables(FILE *to, const struct report *report);
INTERNAL void text_report_write_rest(FILE *to, const struct report *report);
/* The parts after the tables: frames, slow calls, how processes ended, open zones, and lapse's own
 * cost. None begins with an indent, which Markdown would take for code. */
INTERNAL void text_report_write_state(FILE *to, const struct report *report);

#endif
