/* The reports that programs read. Each function returns false if memory runs out. */
#ifndef LAPSE_FORMATS_DATA_REPORTS_H
#define LAPSE_FORMATS_DATA_REPORTS_H

#include "view/report.h"

bool json_report_write(FILE *to, const struct report *report);
bool csv_report_write(FILE *to, const struct report *report);
/* Writes one field, so that a spreadsheet takes it for text. */
bool csv_write_text(FILE *to, struct text text);

#endif
