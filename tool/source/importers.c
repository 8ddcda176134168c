#include "source/importers.h"

#include "callgrind/callgrind.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool read_callgrind(const struct import *import)
{
    const char *event = import->event && import->event[0] ? import->event : NULL;
    return callgrind_read(import->path, &(struct callgrind_options){event, import->keeps_lines},
                          import->profile, import->error);
}

/* The first that recognises a file reads it. */
static const struct importer importers[] = {
    {NULL, read_callgrind},
};

const struct importer *importer_of(const char *path)
{
    char start[1 << 16];
    struct stat entry;
    FILE *file = stat(path, &entry) == 0 && S_ISREG(entry.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    struct text text = {start, fread(start, 1, sizeof start, file)};
    fclose(file);
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (importers[i].recognises ? importers[i].recognises(text) : callgrind_recognises(path))
            return &importers[i];
    return NULL;
}

bool importers_read(const char *path, const struct source_options *options, struct profile *profile,
                    struct error *error)
{
    const struct importer *importer = importer_of(path);
    const char *event = options->event ? options->event : "";
    struct import import = {.file = importer ? fopen(path, "re") : NULL,
                            .path = path,
                            .label = path,
                            .event = options->keeps_all_measures ? NULL : event,
                            .keeps_lines = options->keeps_lines,
                            .wants_inlined = options->shows_inlined,
                            .profile = profile,
                            .error = error};
    if (!import.file)
        return fail(error, "cannot open %s: %s.", path, strerror(errno));
    bool succeeded = importer->read(&import);
    fclose(import.file);
    return succeeded;
}
