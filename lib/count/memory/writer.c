#include "count/memory/writer.h"

#include "agent/system.h"
#include "count/command.h"
#include "count/exports.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct allocation_log *allocation_log;
static int (*read_clock)(clockid_t clock, struct timespec *time);

bool writer_connect(const struct link_map *first)
{
    int file = command_open_its_file(exchange->log_descriptor, O_RDWR);
    if (file < 0)
        return false;
    long memory =
        SYSTEM_CALL(SYS_mmap, 0, sizeof *allocation_log, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    close(file);
    if (memory < 0)
        return false;
    SYSTEM_CALL(SYS_madvise, memory, sizeof *allocation_log, MADV_DONTDUMP);
    for (const struct link_map *entry = first; entry && !read_clock; entry = entry->l_next)
        read_clock =
            __extension__(__typeof__(read_clock)) exports_find(entry, "__vdso_clock_gettime").code;
    allocation_log = (struct allocation_log *)memory;
    return true;
}

static uint64_t now_ns(void)
{
    struct timespec time = {0, 0};
    if (read_clock)
        read_clock(CLOCK_MONOTONIC, &time);
    else
        SYSTEM_CALL(SYS_clock_gettime, CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static bool has_room(uint64_t end)
{
    return (int64_t)(end - load_acquire(&allocation_log->read)) <= RING_WORDS;
}

/* The command may be reading a large binary's names. */
static bool wait_for_room(uint64_t end)
{
    enum { MOST_NAPS = 400 };
    static uint64_t stuck_at_plus_one;
    struct patience patience = {0, 0};
    uint64_t read = load_relaxed(&allocation_log->read);
    for (int i = 0; i < MOST_NAPS && load_relaxed(&stuck_at_plus_one) != read + 1; i++) {
        __atomic_store_n(&allocation_log->is_awaited, true, __ATOMIC_SEQ_CST);
        if (has_room(end))
            return true;
        if (!command_nap(&patience, &allocation_log->is_awaited, true))
            break;
        /* The command is at work, though other threads may have taken the room. */
        if (read != load_relaxed(&allocation_log->read)) {
            read = load_relaxed(&allocation_log->read);
            i = 0;
        }
    }
    store_relaxed(&stuck_at_plus_one, read + 1);
    return false;
}

struct log_entry *writer_start(size_t words, struct allocation_account *account)
{
    if (load_relaxed(&exchange->is_closed))
        return NULL;
    /* Before its place is taken, so that no entry lies behind one that was made after its end. */
    uint64_t time_ns = now_ns();
    uint64_t position = load_relaxed(&allocation_log->written);
    do {
        if (!has_room(position + words) && !wait_for_room(position + words)) {
            fetch_and_add(&allocation_log->lost, 1);
            return NULL;
        }
        store_relaxed(&account->claim, position + 1);
    } while (!compare_and_swap(&allocation_log->written, &position, position + words));
    struct log_entry *entry = (struct log_entry *)&allocation_log->ring[position % RING_WORDS];
    store_relaxed(&entry->head, entry_head(position, words, ENTRY_UNFINISHED));
    entry->time_ns = time_ns;
    entry->account = (uint32_t)(account - allocation_log->accounts);
    entry->pool_words = 0;
    return entry;
}
