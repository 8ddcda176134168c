/* What several of the page's documents write in the same way. */
#ifndef LAPSE_FORMATS_WEB_FIELDS_H
#define LAPSE_FORMATS_WEB_FIELDS_H

#include "formats/json.h"
#include "view/columns.h"

/* The units that such a figure is shown in. */
void web_write_scale(struct json *json, enum cell_kind kind, const char *unit);
/* Leaves its object open for the values. */
void web_open_column(struct json *json, const struct column *column, const char *unit);
/* A number, or for one that is not finite the name that JavaScript has for it. */
void web_write_counter_value(struct json *json, const char *key, double value);
/* Control characters would be invisible in a page, so they are spelt out as in a report. */
void web_write_name(struct json *json, const char *key, struct text name);
/* The fields `text` and `value`, where it has them. `label` may be NULL. */
void web_write_label(struct json *json, const struct profile_label *label);

#endif
