#include "count/counters.h"

#include "agent/system.h"
#include "count/command.h"

#include <signal.h>
#include <sys/mman.h>

enum { CELLS = 1 << 15 };

/* A fork wipes this, so that a child cannot count in its parent's blocks. */
static struct cells {
    uint64_t *counters[CELLS + 1]; /* the last is for threads that find no other */
    uint32_t pid;
} * cells;

/* A cell goes with a thread pointer. A thread that has the pointer of another has outlived it. */
static struct owner {
    uintptr_t thread_pointer;
    struct count_block *block;
    size_t size;
} owners[CELLS];

static size_t block_size;
/* Where threads count if they get no block. Nobody reads it. */
static uint64_t *spare_counters;

static uint64_t *no_counters;
static __thread uint64_t **own_cell __attribute__((tls_model("initial-exec"))) = &no_counters;

int32_t counters_thread_offset(void)
{
    return (int32_t)((uintptr_t)&own_cell - thread_pointer());
}

static long map_private(size_t size)
{
    return SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

static bool make_cells(void)
{
    long memory = map_private(sizeof *cells);
    if (memory >= 0 && SYSTEM_CALL(SYS_madvise, memory, sizeof *cells, MADV_WIPEONFORK) == 0)
        cells = (struct cells *)memory;
    return cells != NULL;
}

bool counters_make_room(uint64_t count)
{
    size_t size =
        round_up_to(sizeof(struct count_block) + count * sizeof(uint64_t), BLOCK_ALIGNMENT);
    if (size <= block_size)
        return true;
    size = larger_of(size, 2 * block_size);
    long spare = size <= INT32_MAX && (cells || make_cells()) ? map_private(size) : -1;
    if (spare < 0)
        return false;
    /* Older blocks stay mapped, since a thread may be in a stub that has read its cell. */
    store_release(&spare_counters, (uint64_t *)spare);
    __atomic_store_n(&block_size, size, __ATOMIC_SEQ_CST);
    for (size_t i = 0; i <= CELLS; i++)
        if (__atomic_load_n(&cells->counters[i], __ATOMIC_SEQ_CST))
            store_relaxed(&cells->counters[i], NULL);
    return true;
}

static size_t find_cell(void)
{
    uintptr_t own = thread_pointer();
    size_t first = (own * 0x9e3779b97f4a7c15u) >> 32;
    for (size_t i = 0; i < CELLS; i++) {
        size_t cell = (first + i) % CELLS;
        uintptr_t found = 0;
        if (compare_and_swap(&owners[cell].thread_pointer, &found, own) || found == own)
            return cell;
    }
    return CELLS;
}

static uint64_t *take_block(struct owner *owner, size_t size)
{
    struct count_block *block = owner ? command_map_block(size) : NULL;
    if (!block) {
        store_relaxed(&exchange->has_lost_counts, true);
        return load_acquire(&spare_counters);
    }
    /* A child of vfork stands in for its parent, which will go on counting in this block. */
    uint32_t pid = (uint32_t)SYSTEM_CALL(SYS_getpid);
    uint32_t first_pid = 0;
    bool is_own_process = compare_and_swap(&cells->pid, &first_pid, pid) || first_pid == pid;
    block->size = size;
    block->family = family;
    block->pid = cells->pid;
    block->tid = is_own_process ? (uint32_t)SYSTEM_CALL(SYS_gettid) : block->pid;
    store_release(&block->magic, BLOCK_MAGIC);
    owner->block = block;
    owner->size = size;
    return block->counters;
}

void counters_take(void)
{
    uint64_t signals = UINT64_MAX;
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &signals, &signals, sizeof signals);
    size_t cell = find_cell();
    struct owner *owner = cell < CELLS ? &owners[cell] : NULL;
    if (owner && owner->block && own_cell == &no_counters) {
        SYSTEM_CALL(SYS_munmap, owner->block, owner->size);
        owner->block = NULL;
    }
    own_cell = &cells->counters[cell];
    /* Another thread may be loading a library, and miss this cell when it empties the others. */
    for (size_t size = 0; size != __atomic_load_n(&block_size, __ATOMIC_SEQ_CST);) {
        size = load_acquire(&block_size);
        __atomic_store_n(own_cell, take_block(owner, size), __ATOMIC_SEQ_CST);
    }
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &signals, 0, sizeof signals);
}
