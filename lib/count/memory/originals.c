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

/* A library's symbols follow its headers, in a first segment that older linkers fill with code. */
static void set_value(const struct link_map *library, Elf64_Sym *symbol, Elf64_Addr value)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)library->l_addr;
    const Elf64_Phdr *segment = (const Elf64_Phdr *)(library->l_addr + header->e_phoff);
    while (segment->p_type != PT_LOAD)
        segment++;
    uintptr_t place = (uintptr_t)&symbol->st_value;
    uintptr_t page = place - place % PAGE;
    int usual = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                (segment->p_flags & PF_W ? PROT_WRITE : 0);
    if (place - library->l_addr >= segment->p_memsz ||
        SYSTEM_CALL(SYS_mprotect, page, PAGE, usual | PROT_WRITE) != 0)
        return;
    symbol->st_value = value;
    SYSTEM_CALL(SYS_mprotect, page, PAGE, usual);
}

/* The loader passes over a symbol whose value is 0. */
void originals_withdraw_if_needless(const char *name)
{
    const struct link_map *entry = next_that_has(name);
    if (!entry || entry != next_that_has("malloc") || exports_is_libc(entry))
        set_value(own_entry(), exports_find(own_entry(), name).symbol, 0);
}

void originals_replace_in_libc(const char *name)
{
    const struct link_map *libc = next_that_has("malloc");
    /* A prelinked libc has no headers at its bias. */
    if (!libc || !exports_is_libc(libc) || libc != next_that_has(name) || libc->l_addr == 0)
        return;
    Elf64_Sym *symbol = exports_find(libc, name).symbol;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
        set_value(libc, symbol, (uintptr_t)exports_find(own_entry(), name).code - libc->l_addr);
}
