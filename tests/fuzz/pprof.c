/* Fuzzes the reader of pprof profiles, and all that follows it. */
#include "exercise.h"

#include "import/pprof.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct profile profile = {0};
    struct error error = {"", ""};
    if (!pprof_recognises((struct text){(const char *)bytes, size}))
        return 0;
    const struct import import = {.file = fmemopen((void *)bytes, size, "r"),
                                  .label = "input",
                                  .keeps_lines = true,
                                  .profile = &profile,
                                  .error = &error};
    bool is_accepted = pprof_read(&import);
    fclose(import.file);
    exercise_import(is_accepted, &profile, &error, bytes, size);
    return 0;
}
