#include "run/engines.h"

#include "run/program.h"
#include "run/sampling.h"
#include "run/valgrind.h"
#include "run/zones.h"

#include <strings.h>

/* The name, the help, and the other fields of a struct engine. */
#define ENGINES(ROW)                                                                               \
    ROW("zones", "times a program linked with lapse", .run = zones_run,                            \
        .events = "time calls bytes", .needs_library = true, .has_clock = true,                    \
        .has_timeline = true)                                                                      \
    ROW("sample", "samples any program", .run = sampling_run,                                      \
        .events = "cpu calls wait wall lock held allocated allocations peak leaked",               \
        .has_rate = true)                                                                          \
    ROW("callgrind", "counts any program's instructions", .run = valgrind_run, .is_slow = true)

#define AS_ENGINE(name, help, ...) {name, __VA_ARGS__},
#define AS_CHOICE(name, help, ...) "|" name
#define AS_HELP(name, help, ...) "; " name " " help

static const struct engine engines[] = {ENGINES(AS_ENGINE)};
const char engine_names[] = ENGINES(AS_CHOICE);
const char engine_help[] = ENGINES(AS_HELP);

static const struct engine *first_engine(bool needs_library)
{
    const struct engine *engine = engines;
    while (engine->needs_library != needs_library)
        engine++;
    return engine;
}

bool engines_ask_for_memory(const char *value, struct run *run, struct error *error)
{
    run->memory = !value ? MEMORY_NOT_WANTED : value[0] ? MEMORY_ALL : MEMORY_SAMPLED;
    if (run->memory != MEMORY_ALL || strcasecmp(value, "all") == 0)
        return true;
    fail(error, "--memory cannot be '%s'.", value);
    return advise(error, "Use --memory or --memory=all.");
}

bool engines_choose(struct run *run, const struct invocation *invocation, size_t option,
                    bool asks_about_zones, struct error *error)
{
    uint32_t position = 0;
    run->is_engine_chosen = invocation->values[option] != NULL;
    if (!option_choice(invocation, option, &position, error))
        return false;
    run->zones_engine = first_engine(true);
    asks_about_zones |= run->event && engine_has_event(run->zones_engine, run->event) &&
                        !engine_has_event(first_engine(false), run->event);
    bool wants_memory = run->memory != MEMORY_NOT_WANTED;
    run->engine =
        run->is_engine_chosen
            ? &engines[position]
            : first_engine(asks_about_zones ||
                           (!wants_memory && program_visit_profiled_parts(
                                                 run->command, (struct binary_visitor){0})));
    run->is_engine_chosen |= wants_memory;
    return true;
}
