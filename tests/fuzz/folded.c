/* Fuzzes the reader of folded stacks, and all that follows it. */
#include "exercise.h"

#include "import/import.h"

extern const struct importer folded_importer;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct profile profile = {0};
    struct error error = {"", ""};
    if (!folded_importer.recognises((struct text){(const char *)bytes, size}))
        return 0;
    struct import import = {.file = fmemopen((void *)bytes, size, "r"),
                            .label = "input",
                            .profile = &profile,
                            .error = &error};
    REQUIRE(import.file);
    bool is_accepted = folded_importer.read(&import);
    fclose(import.file);
    exercise_import(is_accepted, &profile, &error, bytes, size);
    return 0;
}
