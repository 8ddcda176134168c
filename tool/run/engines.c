#include "run/engines.h"

#include "run/valgrind.h"
#include "run/zones.h"

/* The name, the help, and the other fields of a struct engine. */
#define ENGINES(ROW)                                                                               \
    ROW("zones", "times a program linked with lapse", .run = zones_run,                            \
        .events = "time calls bytes", .needs_library = true, .has_clock = true,                    \
        .has_timeline = true)                                                                      \
    ROW("callgrind", "counts any program's instructions", .run = valgrind_run, .is_slow = true)

#define AS_ENGINE(name, help, ...) {name, __VA_ARGS__},
#define AS_CHOICE(name, help, ...) "|" name
#define AS_HELP(name, help, ...) "; " name " " help

static const struct engine engines[] = {ENGINES(AS_ENGINE)};
const char engine_names[] = ENGINES(AS_CHOICE);
const char engine_help[] = ENGINES(AS_HELP);

bool engines_choose(struct run *run, const struct invocation *invocation, size_t option,
                    struct error *error)
{
    uint32_t position = 0;
    bool succeeded = option_choice(invocation, option, &position, error);
    run->engine = &engines[position];
    return succeeded;
}

const struct engine *engines_for_any_program(void)
{
    const struct engine *engine = engines;
    while (engine->needs_library)
        engine++;
    return engine;
}
