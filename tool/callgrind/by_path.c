/* The importer, for callers that have only a path. */
#include "callgrind/callgrind.h"

bool callgrind_recognises(const char *path)
{
    char start[1 << 16];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    struct text text = {start, fread(start, 1, sizeof start, file)};
    fclose(file);
    return callgrind_begins(text);
}

bool callgrind_read(const char *path, const struct callgrind_options *options,
                    struct profile *profile, struct error *error)
{
    struct import import = {.file = fopen(path, "re"),
                            .label = path,
                            .event = options->event ? options->event : "",
                            .keeps_lines = options->keeps_costs,
                            .profile = profile,
                            .error = error};
    if (!import.file)
        return fail(error, "cannot open %s.", path);
    bool succeeded = callgrind_import(&import);
    fclose(import.file);
    return succeeded;
}
