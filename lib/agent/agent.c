/*
 * The agent is a library that `lapse run` preloads where perf_event_open is denied. This file
 * starts and ends it in each program.
 */
#include "agent/exec.h"
#include "agent/loaded.h"
#include "agent/preload.h"
#include "agent/records.h"
#include "agent/system.h"
#include "agent/threads.h"
#include "os/linux/proc.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

static void (*next_exit)(int);

/* A debugger would report each signal. */
static bool is_traced(void)
{
    char status[1024];
    read_system_file("/proc/self/status", status, sizeof status);
    return strstr(status, "\nTracerPid:") && !strstr(status, "\nTracerPid:\t0\n");
}

/* The note is written in record/anchor.c. */
static int has_note_of_lapse(struct dl_phdr_info *module, size_t size, void *context)
{
    static const char name[] = "lapse zones";
    (void)size;
    (void)context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        char notes[512];
        if (segment->p_type == PT_NOTE &&
            memmem(notes,
                   copy_what_is_there(notes, module->dlpi_addr + segment->p_vaddr,
                                      smaller_of(segment->p_memsz, sizeof notes)),
                   name, sizeof name))
            return true;
    }
    return false;
}

static bool can_copy_own_memory(void)
{
    char byte;
    return copy_what_is_there(&byte, (uintptr_t)&channel, 1) == 1;
}

static __attribute__((constructor)) void start_agent(void)
{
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
        /* The kernel puts those bytes just above the first frame and the arguments' pointers. */
        if (is_spared || is_traced() || !can_copy_own_memory() || !loaded_start() ||
            !threads_follow(getauxval(AT_RANDOM)))
            record_tell(RECORD_GIVEN_UP, 0);
    }
    errno = errno_before;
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
