/* Fuzzes the reader of folded stacks, and all that follows it. */
#include "exercise.h"

#include "import/import.h"

extern const struct importer folded_importer;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct profile profile = {0};
    struct error error = {"", ""};
    struct import import = {.file = fmemopen((void *)bytes, size, "r"),
                            .label = "input",
                            .profile = &profile,
                            .error = &error};
    REQUIRE(import.file);
    bool is_accepted = folded_importer.recognises((struct text){(const char *)bytes, size}) &&
                       folded_importer.read(&import);
    fclose(import.file);
    REQUIRE(is_accepted == (profile.processes.count > 0));
    if (is_accepted)
        exercise_profile(&profile, bytes, size);
    else if (error.cause[0])
        REQUIRE(strstr(error.cause, "input") && error.advice[0] != '\0');
    profile_free(&profile);
    return 0;
}
