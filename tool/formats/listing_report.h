/* Draws one function's listing as text. */
#ifndef LAPSE_FORMATS_LISTING_REPORT_H
#define LAPSE_FORMATS_LISTING_REPORT_H

#include "symbols/listing.h"
#include "view/report.h"

/* `report` is NULL without a profile, and `zone` is one of its summary's. Returns false without
 * memory. */
bool listing_report_write(FILE *to, const struct listing *listing, const struct report *report,
                          uint32_t zone);

#endif
