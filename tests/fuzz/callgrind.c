/* Fuzzes the reader of callgrind files, and all that follows it. */
#include "exercise.h"

#include "callgrind/parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const struct callgrind_options options = {.event = size % 8 == 0 ? "Dr" : NULL,
                                              .keeps_costs = true};
    struct scanner text = {(const char *)bytes, (const char *)bytes + size};
    struct profile profile = {0};
    struct error error = {"", ""};
    struct parser parser = parser_start("input", &options, &profile, &error);
    bool is_accepted = parser_finish(&parser, parser_feed(&parser, text));
    REQUIRE(is_accepted == (profile.processes.count > 0));
    if (is_accepted)
        exercise_profile(&profile, bytes, size);
    else
        REQUIRE(strstr(error.cause, "input") && error.advice[0] != '\0');
    profile_free(&profile);
    return 0;
}
