/* The formats that a report can be written in. */
#ifndef LAPSE_FORMATS_FORMATS_H
#define LAPSE_FORMATS_FORMATS_H

#include "cli/error.h"
#include "formats/report_parts.h"

#define REPORT_FORMATS "text|json|csv|markdown"
enum { REPORT_FORMAT_TEXT, REPORT_FORMAT_JSON, REPORT_FORMAT_CSV, REPORT_FORMAT_MARKDOWN };

/* Builds the report and writes it, in colour if that suits the stream. */
bool formats_write_report(FILE *to, uint32_t format, const struct profile *profile,
                          struct report_options options, struct error *error);

/* Both return false if memory runs out. */
bool formats_write_text(FILE *to, const struct report *report);
bool markdown_report_write(FILE *to, const struct report *report);

#endif
