#include "count/exec.h"

#include "agent/reach.h"
#include "agent/system.h"
#include "count/code.h"
#include "count/command.h"
#include "count/environment.h"
#include "count/exports.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <unistd.h>

/* Copies, since programs write over their environment to change their title. */
static char counter_path[PATH_MAX], exchange_address[96];
static const struct preload own = {counter_path, exchange_address};

/*
 * posix_spawn, system and all the others come down to the system calls of these functions, which no
 * wrapper would see.
 */
void exec_pass_on(const struct preload *counter, const struct link_map *first)
{
    static const char *const functions[] = {"execve", "execveat", "fexecve"};
    static const struct {
        uint8_t code[8];
        void (*entry)(void);
    } calls[] = {{{0x0f, 0x05, 0x48, 0x3d, 0x01, 0xf0, 0xff, 0xff}, exec_entry_4095},
                 {{0x0f, 0x05, 0x48, 0x3d, 0x00, 0xf0, 0xff, 0xff}, exec_entry_4096}};
    copy_text(counter_path, counter->agent, sizeof counter_path);
    copy_text(exchange_address, counter->address, sizeof exchange_address);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct exported function = exports_find_in_libc(first, functions[i]);
        for (size_t at = 0; function.code && at < COUNT_OF(calls); at++) {
            uint8_t *call =
                memmem(function.code, function.size, calls[at].code, sizeof calls->code);
            if (call)
                code_divert(call, sizeof calls->code, OPCODE_CALL, calls[at].entry);
        }
    }
}

/* A loader that cannot load the counter would complain, and ldd would list it. */
static bool can_pass_on(int folder, const char *program, char *const *environment)
{
    return program && !preload_variable(environment, EXCHANGE_VARIABLE) &&
           !preload_variable(environment, "LD_TRACE_LOADED_OBJECTS") && command_is_in_reach() &&
           access(counter_path, R_OK) == 0 && reach_of_file_in(folder, program) == REACH_YES;
}

long exec_with_counter(long a, long b, long c, long d, long e, long number)
{
    /* The child of posix_spawn has only 32 KB of stack. */
    enum { MOST_ROOM = 2048 };
    bool has_folder = number == SYS_execveat;
    const char *program = (const char *)(has_folder ? b : a);
    char *const *environment = (char *const *)(has_folder ? d : c);
    if ((!has_folder && number != SYS_execve) || is_unreadable(program) ||
        is_unreadable(environment))
        return SYSTEM_CALL(number, a, b, c, d, e);
    size_t needed = preload_room(&own, environment);
    char *room[smaller_of(needed, MOST_ROOM)];
    if (needed <= MOST_ROOM && can_pass_on(has_folder ? (int)a : -1, program, environment))
        environment = environment_add_counter(&own, environment, room);
    return has_folder ? SYSTEM_CALL(number, a, b, c, environment, e)
                      : SYSTEM_CALL(number, a, b, environment);
}
