/* Writes a table of structs in one of REPORT_FORMATS. */
#ifndef LAPSE_FORMATS_STRUCTS_REPORT_H
#define LAPSE_FORMATS_STRUCTS_REPORT_H

#include "symbols/structs.h"

#include <stdio.h>

/* Returns false if memory runs out. */
bool structs_report_write(FILE *to, uint32_t format, const struct struct_table *table);

#endif
