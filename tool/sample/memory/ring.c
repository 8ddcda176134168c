#include "sample/memory/ring.h"

#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

bool ring_open(struct ring *ring, bool takes_all, struct error *error)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    void *memory = MAP_FAILED;
    int file = memfd_create("lapse-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_cur < sizeof *ring->log)
        errno = EFBIG;
    else if (file >= 0 && ftruncate(file, sizeof *ring->log) == 0 &&
             fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        memory = mmap(NULL, sizeof *ring->log, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) {
        fail(error, "cannot make the file that --memory needs: %s.", strerror(errno));
        close(file);
        return advise(error, "It takes %zu MB of memory. See `ulimit -a`.",
                      sizeof *ring->log >> 20);
    }
    *ring = (struct ring){memory, .file = file};
    ring->log->takes_all = takes_all;
    return true;
}

static void make_room(const struct ring *ring)
{
    /* Waking writers for nothing would use up their patience. */
    if (load_relaxed(&ring->log->read) == ring->position)
        return;
    __atomic_store_n(&ring->log->read, ring->position, __ATOMIC_SEQ_CST);
    if (__atomic_exchange_n(&ring->log->is_awaited, false, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, &ring->log->is_awaited, FUTEX_WAKE, INT_MAX);
}

/* Its `words` are 0 if no entry begins there, or not yet. */
static struct ring_entry entry_here(const struct ring *ring)
{
    const struct log_entry *at = (const void *)&ring->log->ring[ring->position % RING_WORDS];
    uint64_t head = load_acquire(&at->head);
    uint64_t words = entry_words(head);
    enum entry_kind kind = head % 16;
    bool is_entry = head == entry_head(ring->position, words, kind) && words >= SHORT_ENTRY_WORDS &&
                    words <= MOST_ENTRY_WORDS;
    return (struct ring_entry){at, is_entry ? words : 0, kind};
}

/* The entry itself cannot tell, as its writer may have been killed before the first word. */
static bool has_writer_ended(const struct ring *ring)
{
    for (size_t i = 0; i < ring_accounts_used(ring); i++) {
        const struct allocation_account *account = &ring->log->accounts[i];
        if (load_relaxed(&account->claim) == ring->position + 1 && account->tid != 0 &&
            (tgkill((pid_t)account->pid, (pid_t)account->tid, 0) == 0 || errno != ESRCH))
            return false;
    }
    return true;
}

/* A writer that is merely off its CPU gets much longer, and only its entry is a loss. */
static bool is_abandoned(struct ring *ring)
{
    enum { LONGEST_WAIT_NS = 2000000000, LOOK_EVERY_NS = 10000000 };
    uint64_t now_ns = os_now_ns();
    if (ring->stuck_from_ns == 0)
        ring->stuck_from_ns = ring->looked_ns = now_ns;
    if (now_ns - ring->looked_ns < LOOK_EVERY_NS)
        return false;
    ring->looked_ns = now_ns;
    bool has_ended = has_writer_ended(ring);
    /* It may have finished just now, and gone on. */
    struct ring_entry entry = entry_here(ring);
    if ((entry.words > 0 && entry.kind != ENTRY_UNFINISHED) ||
        (!has_ended && now_ns - ring->stuck_from_ns < LONGEST_WAIT_NS))
        return false;
    ring->lost += !has_ended;
    return true;
}

struct ring_entry ring_next(struct ring *ring, uint64_t until_ns)
{
    enum { ROOM_AT_A_TIME = RING_WORDS / 16 };
    if (ring->position - load_relaxed(&ring->log->read) > ROOM_AT_A_TIME)
        make_room(ring);
    for (;;) {
        /* Writers share that word, so it is read seldom. */
        if (ring->position >= ring->written)
            ring->written =
                smaller_of(load_acquire(&ring->log->written), ring->position + RING_WORDS);
        if (ring->position >= ring->written)
            break;
        struct ring_entry entry = entry_here(ring);
        if (entry.words > 0 && entry.kind != ENTRY_UNFINISHED) {
            if (entry.at->time_ns > until_ns && entry.at->time_ns <= os_now_ns())
                break;
            ring->position += entry.words;
            ring->stuck_from_ns = 0;
            return entry;
        }
        if (until_ns != UINT64_MAX && !is_abandoned(ring))
            break;
        ring->stuck_from_ns = 0;
        ring->position += entry.words;
        while (entry.words == 0 && ++ring->position < ring->written)
            entry = entry_here(ring);
    }
    make_room(ring);
    return (struct ring_entry){0};
}

void ring_close(struct ring *ring)
{
    if (!ring->log)
        return;
    munmap(ring->log, sizeof *ring->log);
    close(ring->file);
    *ring = (struct ring){0};
}
