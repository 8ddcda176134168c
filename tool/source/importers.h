/* The table of other programs' formats. */
#ifndef LAPSE_SOURCE_IMPORTERS_H
#define LAPSE_SOURCE_IMPORTERS_H

#include "import/import.h"
#include "source/source.h"

const struct importer *importer_of(const char *path);
bool importers_read(const char *path, const struct source_options *options, struct profile *profile,
                    struct error *error);

#endif
