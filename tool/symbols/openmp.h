/*
 * Names the functions that clang makes of OpenMP directives. Their symbols, such as
 * `.omp_outlined..3`, do not say whose they are, so they get gcc's form: `rows._omp_fn.0`.
 */
#ifndef LAPSE_SYMBOLS_OPENMP_H
#define LAPSE_SYMBOLS_OPENMP_H

#include "symbols/symbol_table.h"

bool openmp_is_clangs(const char *symbol);
/* Returns false without memory. */
bool openmp_name_functions(struct symbol_table *table);

#endif
