/*
 * The counter is a library that `lapse run` preloads to count calls. This file starts it in each
 * program, before any other library's constructor. With --memory, a second build of it is preloaded
 * instead, which also holds the folder memory.
 */
#include "agent/host.h"
#include "count/binaries.h"
#include "count/clones.h"
#include "count/command.h"
#include "count/environment.h"
#include "count/exec.h"
#include "count/memory/wrappers.h"
#include "count/unwinding.h"
#include "region/layout.h"

/* The loader's symbols are hidden from a program that does not use libc. */
#pragma weak _r_debug

static uint64_t kernel_fact(char **environment, uint64_t type)
{
    const Elf64_auxv_t *fact = (const void *)(environment + preload_entries(environment) + 1);
    while (fact->a_type != AT_NULL && fact->a_type != type)
        fact++;
    return fact->a_un.a_val;
}

static bool is_linked_with_lapse(char **environment)
{
    enum { PAGE = 4096 };
    uint64_t program = kernel_fact(environment, AT_PHDR) & ~(uint64_t)(PAGE - 1);
    for (const struct link_map *entry = _r_debug.r_map; entry; entry = entry->l_next) {
        struct {
            Elf64_Ehdr file;
            Elf64_Phdr segments[24];
        } start = {0};
        copy_what_is_there(&start, entry->l_prev ? entry->l_addr : program, sizeof start);
        if (host_has_note_of_lapse(entry->l_addr, start.segments,
                                   smaller_of(start.file.e_phnum, COUNT_OF(start.segments))))
            return true;
    }
    return false;
}

/* A shadow stack would not hold the return address of a call that was moved. */
static bool may_have_shadow_stack(char **environment)
{
    const char *tunables = preload_variable(environment, "GLIBC_TUNABLES");
    return tunables && memmem(tunables, strlen(tunables), "SHSTK", strlen("SHSTK"));
}

static __attribute__((constructor)) void start_counter(int count, char **arguments,
                                                       char **environment)
{
    struct preload counter;
    (void)count;
    (void)arguments;
    bool is_wanted = environment_hide_counter(environment, &counter);
    if (!&_r_debug)
        return;
    unwinding_start(_r_debug.r_map);
    is_wanted = is_wanted && command_connect(counter.address);
#ifdef WRAPS_ALLOCATOR
    wrappers_start(is_wanted, environment);
#endif
    if (!is_wanted)
        return;
    /* A debugger's breakpoint would be passed by, or moved into a stub. */
    bool is_left_alone = host_is_traced() || may_have_shadow_stack(environment) ||
                         (exchange->spares_linked && is_linked_with_lapse(environment));
    if (!exchange->counts_nothing)
        binaries_follow(&_r_debug, is_left_alone ? UNCOUNTED_OUT_OF_REACH : 0);
    if (is_left_alone)
        return;
    exec_pass_on(&counter, _r_debug.r_map);
    clones_watch(_r_debug.r_map);
}
