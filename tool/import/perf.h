/* Reads perf.data by running perf, which alone knows all of its format and unwinds its stacks. */
#ifndef LAPSE_IMPORT_PERF_H
#define LAPSE_IMPORT_PERF_H

#include "import/import.h"

bool perf_recognises(struct text start);
bool perf_read(const struct import *import);

#endif
