/* The part of a sampled run's report that tells which functions make up each zone's self time. */
#ifndef LAPSE_FORMATS_ZONES_REPORT_H
#define LAPSE_FORMATS_ZONES_REPORT_H

#include "view/text_report.h"

/* Returns false if memory runs out. */
bool zones_report_write(FILE *to, const struct report *report);

#endif
