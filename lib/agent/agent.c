/*
 * The agent is a library that `lapse run` preloads where perf_event_open is denied. This file
 * starts and ends it in each program.
 */
#include "agent/exec.h"
#include "agent/host.h"
#include "agent/loaded.h"
#include "agent/preload.h"
#include "agent/records.h"
#include "agent/system.h"
#include "agent/threads.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

static void (*next_exit)(int);
static bool has_begun, is_following;

static int has_note_of_lapse(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    (void)context;
    return host_has_note_of_lapse(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum);
}

static bool can_copy_own_memory(void)
{
    char byte;
    return copy_what_is_there(&byte, (uintptr_t)&channel, 1) == 1;
}

static __attribute__((constructor)) void start_agent(void)
{
    if (__atomic_exchange_n(&has_begun, true, __ATOMIC_RELAXED))
        return;
    int errno_before = errno;
    const char *address = preload_variable(environ, CHANNEL_VARIABLE);
    next_exit = NEXT(_exit);
    if (address) {
        records_connect(address);
        exec_follow(address);
    }
    if (records_are_wanted()) {
        record_tell(RECORD_PROGRAM, 0);
        bool is_spared = channel->spares_linked && dl_iterate_phdr(has_note_of_lapse, NULL);
        /* A debugger would report each signal. */
        bool is_left_alone = is_spared || host_is_traced();
        /* The kernel puts those bytes just above the first frame and the arguments' pointers. */
        is_following = !is_left_alone && can_copy_own_memory() && loaded_start() &&
                       threads_follow(getauxval(AT_RANDOM));
        if (!is_following)
            record_tell(RECORD_GIVEN_UP, 0);
    }
    errno = errno_before;
}

/* For --memory, before it sends a stack. That may be in the constructor of an earlier library. */
WRAPPER void lapse_agent_tell_modules(void);
void lapse_agent_tell_modules(void)
{
    if (environ)
        start_agent();
    if (is_following && records_are_wanted())
        loaded_tell_changes();
}

/* The timer goes on, for the destructors that run after this one. */
static __attribute__((destructor)) void end_agent(void)
{
    record_tell(RECORD_EXIT, 0);
}

/* Shells end this way. */
WRAPPER void _exit(int status)
{
    record_tell(RECORD_EXIT, 0);
    (next_exit ? next_exit : NEXT(_exit))(status);
    __builtin_unreachable();
}
