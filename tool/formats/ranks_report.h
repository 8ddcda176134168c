/* The part of a report that compares ranks. With under two ranks, there is none. */
#ifndef LAPSE_FORMATS_RANKS_REPORT_H
#define LAPSE_FORMATS_RANKS_REPORT_H

#include "formats/json.h"
#include "view/report.h"
#include "view/sheet.h"

/* Returns false if memory runs out. */
bool ranks_write_table(struct sheet sheet, const struct report *report);
void ranks_write_json(struct json *json, const struct report *report);

#endif
