/* The writers of a report that only the command has. A bool is false if memory runs out. */
#ifndef LAPSE_FORMATS_REPORT_PARTS_H
#define LAPSE_FORMATS_REPORT_PARTS_H

#include "view/text_report.h"

struct json;

bool json_report_write(FILE *to, const struct report *report);
bool csv_report_write(FILE *to, const struct report *report);
/* Writes one field, so that a spreadsheet takes it for text. */
bool csv_write_text(FILE *to, struct text text);
/* To the error stream, for formats that have no place for them. */
void report_warn_of_notices(const struct report *report);

bool hooks_advice_write(FILE *to, const struct report *report);
void hooks_advice_write_json(struct json *json, const struct report *report);
bool waits_write(FILE *to, const struct report *report);
void waits_write_json(struct json *json, const struct report *report);
bool memory_write(FILE *to, const struct report *report);
void memory_write_json(struct json *json, const struct report *report);
bool slow_calls_write(struct sheet sheet, const struct report *report);
bool slow_calls_write_csv(FILE *to, const struct report *report);
void slow_calls_write_json(struct json *json, const struct report *report);
bool messages_write(FILE *to, const struct report *report);
void messages_write_json(struct json *json, const struct report *report);
bool ranks_write_table(struct sheet sheet, const struct report *report);
void ranks_write_json(struct json *json, const struct report *report);

#endif
