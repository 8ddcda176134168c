/* What a preloaded library must know of its host before it starts to work. */
#ifndef LAPSE_AGENT_HOST_H
#define LAPSE_AGENT_HOST_H

#include "agent/system.h"
#include "os/linux/proc.h"

#include <elf.h>
#include <string.h>

static inline bool host_is_traced(void)
{
    static const char field[] = "\nTracerPid:\t";
    char status[1024];
    size_t length = read_system_file("/proc/self/status", status, sizeof status);
    const char *found = memmem(status, length, field, strlen(field));
    return found && found[strlen(field)] != '0';
}

/* Of one binary. The note is written in record/process/joining.c. */
static inline bool host_has_note_of_lapse(uintptr_t bias, const Elf64_Phdr *segments, size_t count)
{
    static const char name[] = "lapse zones";
    for (size_t i = 0; i < count; i++) {
        char notes[512];
        if (segments[i].p_type == PT_NOTE &&
            memmem(notes,
                   copy_what_is_there(notes, bias + segments[i].p_vaddr,
                                      smaller_of(segments[i].p_memsz, sizeof notes)),
                   name, sizeof name))
            return true;
    }
    return false;
}

#endif
