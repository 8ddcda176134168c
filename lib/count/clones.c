#include "count/clones.h"

#include "agent/system.h"
#include "count/code.h"
#include "count/command.h"
#include "count/exports.h"

#include <linux/sched.h>
#include <string.h>

/* A wrapper would hide the others that a program may have, such as a sanitizer's. */
void clones_watch(const struct link_map *first)
{
    static const uint8_t loads_number[JUMP_SIZE] = {0xb8, SYS_clone};
    struct exported function = exports_find_in_libc(first, "clone");
    uint8_t *load =
        function.code ? memmem(function.code, function.size, loads_number, JUMP_SIZE) : NULL;
    if (load)
        code_divert(load, JUMP_SIZE, OPCODE_CALL, clones_entry);
}

long clones_note(long flags)
{
    if ((flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) == CLONE_VM)
        store_relaxed(&exchange->has_lost_counts, true);
    return SYS_clone;
}
