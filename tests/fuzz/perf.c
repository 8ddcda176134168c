/* Fuzzes the reader of what perf prints. A line that begins with E or B is an event or build id. */
#include "exercise.h"

#include "import/perf_script.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct profile profile = {0};
    struct error error = {"", ""};
    const struct import import = {.label = "input",
                                  .keeps_lines = true,
                                  .wants_inlined = true,
                                  .profile = &profile,
                                  .error = &error};
    struct perf_script script;
    char *text = strndup((const char *)bytes, size);
    bool is_accepted = true;
    perf_script_start(&script, &import);
    for (char *rest = text, *line; is_accepted && (line = strsep(&rest, "\n"));)
        is_accepted = line[0] == 'E'   ? perf_script_read_event(&script, line + 1)
                      : line[0] == 'B' ? perf_script_read_build_id(&script, line + 1)
                                       : perf_script_read_line(&script, line);
    is_accepted = perf_script_finish(&script, is_accepted);
    free(text);
    exercise_import(is_accepted, &profile, &error, bytes, size);
    return 0;
}
