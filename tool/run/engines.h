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

#define MEMORY_OPTION                                                                              \
    {                                                                                              \
        "memory", 0, "[=all]", "also see what it allocates; with =all, the path of every block"    \
    }

/* `value` is that option's, or NULL. Call it before engines_choose. */
bool engines_ask_for_memory(const char *value, struct run *run, struct error *error);
/* Sets the engine that the option names, or else the one that suits the program and the request. */
bool engines_choose(struct run *run, const struct invocation *invocation, size_t option,
                    bool asks_about_zones, struct error *error);

#endif
