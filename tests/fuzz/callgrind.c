/* Fuzzes the reader of callgrind files, and all that follows it. */
#include "exercise.h"

#include "callgrind/callgrind.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const events[] = {"Dr", "calls", "", "", NULL, NULL, NULL, NULL};
    struct profile profile = {0};
    struct error error = {"", ""};
    struct import import = {.file = fmemopen((void *)bytes, size, "r"),
                            .label = "input",
                            .event = events[size % COUNT_OF(events)],
                            .keeps_lines = true,
                            .profile = &profile,
                            .error = &error};
    REQUIRE(import.file);
    bool is_accepted = callgrind_import(&import);
    fclose(import.file);
    exercise_import(is_accepted, &profile, &error, bytes, size);
    return 0;
}
