/* Reads the output of valgrind's callgrind, and of other programs that write its format. */
#ifndef LAPSE_CALLGRIND_CALLGRIND_H
#define LAPSE_CALLGRIND_CALLGRIND_H

#include "import/import.h"

bool callgrind_begins(struct text start);
/* Adds a process for each pid in the file. */
bool callgrind_import(const struct import *import);

#endif
