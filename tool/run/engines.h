/* The table of engines, which are the ways to measure a program. */
#ifndef LAPSE_RUN_ENGINES_H
#define LAPSE_RUN_ENGINES_H

#include "cli/command.h"
#include "run/run.h"

/* Each begins with the separator of its items. */
extern const char engine_names[], engine_help[];

#define ENGINE_OPTION                                                                              \
    {                                                                                              \
        "engine", 0, &engine_names[1], &engine_help[2]                                             \
    }

/* Sets the engine that the option names, or else the first. */
bool engines_choose(struct run *run, const struct invocation *invocation, size_t option,
                    struct error *error);
/* The first that needs no help from the program. */
const struct engine *engines_for_any_program(void);

#endif
