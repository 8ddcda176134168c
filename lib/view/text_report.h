/* Draws a report for people, as aligned text or as Markdown. */
#ifndef LAPSE_VIEW_TEXT_REPORT_H
#define LAPSE_VIEW_TEXT_REPORT_H

#include "view/report.h"
#include "view/sheet.h"

/* Returns false if memory runs out. */
INTERNAL bool text_report_write(FILE *to, const struct report *report);
/* Its two halves, for a caller that has more to say between them. */
INTERNAL bool text_report_write_tables(struct sheet sheet, const struct report *report);
INTERNAL void text_report_write_rest(struct sheet sheet, const struct report *report);
/* Smaller parts. */
INTERNAL void text_report_write_title(struct sheet sheet, const struct report *report);
INTERNAL bool text_report_write_table(struct sheet sheet, const struct report *report,
                                      const struct report_table *table);
INTERNAL void text_report_write_notices(struct sheet sheet, const notice_list *notices,
                                        bool has_colour);

#endif
