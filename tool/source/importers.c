#include "source/importers.h"

#include "callgrind/callgrind.h"
#include "import/perf.h"
#include "import/pprof.h"

#include <unistd.h>

extern const struct importer folded_importer;

/* The first that recognises a file reads it. Folded stacks have no mark, so they come last. */
static const struct importer *const importers[] = {
    &(const struct importer){perf_recognises, perf_read},
    &(const struct importer){pprof_recognises, pprof_read},
    &(const struct importer){callgrind_begins, callgrind_import},
    &folded_importer,
};

static bool is_own(struct text start)
{
    return start.length >= sizeof(region_u64) &&
           memcmp(start.bytes, REGION_MAGIC, sizeof(region_u64)) == 0;
}

static const struct importer *importer_of_start(struct text start)
{
    for (size_t i = 0; start.length > 0 && i < COUNT_OF(importers); i++)
        if (importers[i]->recognises(start))
            return importers[i];
    return NULL;
}

const struct importer *importer_of(const struct plain_file *input)
{
    return is_own((struct text){input->magic, sizeof input->magic})
               ? NULL
               : importer_of_start(plain_file_start(input));
}

/* A note that reads "version 2" is a folded stack too. */
bool importers_are_sure_of(const char *path)
{
    struct text start = plain_file_peek(path);
    const struct importer *importer = importer_of_start(start);
    return importer ? importer != &folded_importer || memchr(start.bytes, ';', start.length)
                    : is_own(start);
}

bool importer_read(const struct importer *importer, const struct plain_file *input,
                   const struct source_options *options, struct profile *profile,
                   struct error *error)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), input->descriptor);
    const char *event = options->event ? options->event : "";
    const struct import import = {.file = fdopen(input->descriptor, "r"),
                                  .path = path,
                                  .label = input->label,
                                  .event = options->keeps_all_measures ? NULL : event,
                                  .keeps_lines = options->keeps_lines,
                                  .wants_inlined = options->shows_inlined,
                                  .profile = profile,
                                  .error = error};
    if (!import.file) {
        close(input->descriptor);
        return fail_for_memory(error);
    }
    uint32_t first = profile->processes.count;
    rewind(import.file);
    bool succeeded = importer->read(&import);
    fclose(import.file);
    /* So that a file which is given twice counts once. */
    for (uint32_t i = first; i < profile->processes.count; i++)
        if (profile->processes.at[i].facts.identity == 0)
            profile->processes.at[i].facts.identity = input->identity + (i - first);
    return succeeded;
}
