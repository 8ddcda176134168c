/* Lists the functions that share a name, numbered so that one can be picked. */
#ifndef LAPSE_FORMATS_CANDIDATES_REPORT_H
#define LAPSE_FORMATS_CANDIDATES_REPORT_H

#include "symbols/candidates.h"

/* They are the summary's or, if that is NULL, the code's. */
void candidates_report_write(FILE *to, const candidate_list *list, const struct summary *summary,
                             const struct code *code);

#endif
