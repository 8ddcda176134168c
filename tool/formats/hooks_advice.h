/* The part of a report that names the functions whose hooks cost more than their bodies. */
#ifndef LAPSE_FORMATS_HOOKS_ADVICE_H
#define LAPSE_FORMATS_HOOKS_ADVICE_H

#include "formats/json.h"
#include "view/report.h"

/* Returns false if memory runs out. */
bool hooks_advice_write(FILE *to, const struct report *report);
void hooks_advice_write_json(struct json *json, const struct report *report);

#endif
