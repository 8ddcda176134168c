#include "count/memory/originals.h"

#include "agent/system.h"
#include "count/exports.h"

#include <sys/mman.h>

enum { PAGE = 4096 };

#pragma weak _r_debug

static const struct link_map *own_entry(void)
{
    const struct link_map *entry = _r_debug.r_map;
    while (entry && entry->l_ld != _DYNAMIC)
        entry = entry->l_next;
    return entry;
}

static const struct link_map *next_that_has(const char *name)
{
    const struct link_map *entry = own_entry();
    while (entry && (entry = entry->l_next) && !exports_find(entry, name).code) {
    }
    return entry;
}

void *originals_find(const char *name)
{
    const struct link_map *entry = next_that_has(name);
    struct exported found = entry ? exports_find(entry, name) : (struct exported){0};
    if (found.code && ELF64_ST_TYPE(found.symbol->st_info) == STT_GNU_IFUNC)
        return (__extension__(void *(*)(void)) found.code)();
    return found.code;
}

bool originals_can_be_wrapped(void)
{
    return !exports_find(_r_debug.r_map, "malloc").code;
}

/* The loader passes over a symbol whose value is 0. */
void originals_withdraw_if_needless(const char *name)
{
    const struct link_map *entry = next_that_has(name);
    if (entry && entry == next_that_has("malloc") && !exports_is_libc(entry))
        return;
    Elf64_Addr *value = &exports_find(own_entry(), name).symbol->st_value;
    uintptr_t page = (uintptr_t)value - (uintptr_t)value % PAGE;
    if (SYSTEM_CALL(SYS_mprotect, page, PAGE, PROT_READ | PROT_WRITE) != 0)
        return;
    *value = 0;
    SYSTEM_CALL(SYS_mprotect, page, PAGE, PROT_READ);
}
