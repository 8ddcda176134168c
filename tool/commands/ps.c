/* lapse ps: lists the running processes that have a profile. */
#include "commands/commands.h"
#include "source/process.h"

#include <stdlib.h>

static bool list_processes(struct invocation *invocation, struct error *error)
{
    (void)invocation;
    process_list processes = {NULL, 0, 0};
    bool succeeded = process_find_all(&processes, error);
    if (succeeded && processes.count == 0)
        fputs("No process that you may read has a profile. One appears when a program that is "
              "linked\nwith lapse enters its first zone, or when `lapse run` samples one. `lapse "
              "top PID`\n"
              "samples any other process.\n",
              stderr);
    for (uint32_t i = 0; succeeded && i < processes.count; i++)
        printf("%s%s\n", i == 0 ? PROCESS_LIST_HEADER "\n" : "", processes.at[i].line);
    free(processes.at);
    return succeeded;
}

const struct command ps_command = {
    .name = "ps",
    .operands = "",
    .summary = "List the running processes that have a profile",
    .run = list_processes,
};
