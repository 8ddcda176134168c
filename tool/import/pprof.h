/* Reads pprof's protocol buffer. */
#ifndef LAPSE_IMPORT_PPROF_H
#define LAPSE_IMPORT_PPROF_H

#include "import/import.h"

/* It also knows the files of gperftools and jemalloc, and says how to convert them. */
bool pprof_recognises(struct text start);
bool pprof_read(const struct import *import);

#endif
