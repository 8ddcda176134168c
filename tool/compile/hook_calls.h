/* Finds the calls to the hooks in a linked function, in each form that a compiler gives them. */
#ifndef LAPSE_COMPILE_HOOK_CALLS_H
#define LAPSE_COMPILE_HOOK_CALLS_H

#include "symbols/symbol_table.h"

/* As linked. One that the binary lacks is 0. */
struct hook_addresses {
    uint64_t gcc_entry, gcc_return, clang_entry;
    uint64_t got_entry; /* the word of the global offset table that points to gcc_entry */
};

struct hook_addresses hook_calls_find_hooks(const struct symbol_table *table);
/* Turns them into no-ops in `file`, the binary's bytes. */
void hook_calls_remove(const struct hook_addresses *hooks, const struct symbol_table *table,
                       const struct symbol *function, unsigned char *file, size_t file_size);

#endif
