#include "count/command.h"

#include "agent/reach.h"
#include "agent/shared_file.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, NAP_NS = 50000000, MOST_IDLE_NAPS = 20 };

struct exchange *exchange;
uint32_t family;
static char file_address[96];
/* One page of the file, from which later ones are reached. */
static long anchor;
static uint64_t anchor_offset;

bool command_connect(const char *address)
{
    size_t size;
    const char *path = shared_file_find(address, &size);
    int file = path && size >= sizeof *exchange ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    long memory =
        SYSTEM_CALL(SYS_mmap, 0, sizeof *exchange, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    if (memory >= 0 && ((struct exchange *)memory)->magic == EXCHANGE_MAGIC) {
        exchange = (struct exchange *)memory;
        family = fetch_and_add(&exchange->families, 1);
        anchor_offset = load_relaxed(&exchange->end_of_blocks);
        anchor = SYSTEM_CALL(SYS_mmap, 0, PAGE, PROT_NONE, MAP_SHARED, file, anchor_offset);
        SYSTEM_CALL(SYS_madvise, memory, sizeof *exchange, MADV_DONTDUMP);
        SYSTEM_CALL(SYS_madvise, anchor, PAGE, MADV_DONTDUMP);
        copy_text(file_address, address, sizeof file_address);
    }
    close(file);
    return exchange != NULL;
}

bool command_is_in_reach(void)
{
    return !load_relaxed(&exchange->is_closed) && shared_file_find(file_address, &(size_t){0});
}

/*
 * The process may have changed its user or its root, or forbidden itself to open files. But mremap,
 * which malloc needs too, makes a second and longer mapping of the anchor's file.
 */
struct count_block *command_map_block(size_t size)
{
    if (anchor < 0 || load_relaxed(&exchange->is_closed) ||
        load_relaxed(&exchange->unread_blocks) > MOST_UNREAD_BLOCKS)
        return NULL;
    uint64_t offset = fetch_and_add(&exchange->end_of_blocks, size);
    long distance = (long)(offset - anchor_offset);
    long start = offset + size <= exchange->size
                     ? SYSTEM_CALL(SYS_mremap, anchor, 0, distance + (long)size, MREMAP_MAYMOVE)
                     : -1;
    if (start < 0)
        return NULL;
    if (distance > 0)
        SYSTEM_CALL(SYS_munmap, start, distance);
    if (SYSTEM_CALL(SYS_mprotect, start + distance, size, PROT_READ | PROT_WRITE) != 0) {
        SYSTEM_CALL(SYS_munmap, start + distance, size);
        return NULL;
    }
    fetch_and_add(&exchange->unread_blocks, 1);
    return (struct count_block *)(start + distance);
}

bool command_nap(struct patience *patience, uint32_t *word, uint32_t value)
{
    uint32_t pulse = load_relaxed(&exchange->pulse);
    *patience = (struct patience){pulse, pulse == patience->pulse ? patience->idle_naps + 1 : 0};
    if (patience->idle_naps > MOST_IDLE_NAPS)
        store_relaxed(&exchange->last_pulse, pulse);
    if (load_relaxed(&exchange->last_pulse) == pulse || !command_is_in_reach())
        return false;
    SYSTEM_CALL(SYS_futex, word, FUTEX_WAIT, value, &((struct timespec){0, NAP_NS}));
    return true;
}

static uint32_t *state_of(const struct message *message)
{
    return &exchange->states[message - exchange->slots];
}

static uint32_t in_phase(uint32_t state, enum phase phase)
{
    return state - state % PHASES + phase;
}

/* The lowest that is free, so that few pages are ever touched. */
static struct message *take_slot(uint32_t taken)
{
    for (size_t i = 0; i < MESSAGE_SLOTS; i++) {
        uint32_t state = load_relaxed(&exchange->states[i]);
        if (state == PHASE_FREE && compare_and_swap(&exchange->states[i], &state, taken))
            return &exchange->slots[i];
    }
    return NULL;
}

/* The command may be reading a large binary's names while hundreds of programs start. */
struct message *command_start_message(void)
{
    enum { MOST_NAPS = 200 };
    uint32_t taken = fetch_and_add(&exchange->messages, 1) * PHASES + PHASE_WRITING;
    struct patience patience = {0, 0};
    struct message *message = take_slot(taken);
    for (int i = 0; !message && i < MOST_NAPS && !load_relaxed(&exchange->has_lost_counts) &&
                    command_nap(&patience, &exchange->is_closed, false);
         i++)
        message = take_slot(taken);
    if (!message) {
        store_relaxed(&exchange->has_lost_counts, true);
        return NULL;
    }
    message->pid = (uint32_t)SYSTEM_CALL(SYS_getpid);
    message->family = family;
    message->answer.descriptor = -1;
    return message;
}

static bool wait_for_answer(struct message *message)
{
    uint32_t *state = state_of(message);
    uint32_t asked = in_phase(*state, PHASE_ASKED);
    store_release(state, asked);
    fetch_and_add(&exchange->bell, 1);
    SYSTEM_CALL(SYS_futex, &exchange->bell, FUTEX_WAKE, 1);
    for (struct patience patience = {0, 0};
         load_acquire(state) == asked && command_nap(&patience, state, asked);) {
    }
    return !compare_and_swap(state, &asked, in_phase(asked, PHASE_WRITING));
}

int command_open_its_file(int descriptor, int flags)
{
    char path[sizeof file_address + MOST_DIGITS];
    char *end = stpcpy(path, file_address + strcspn(file_address, "/"));
    while (end[-1] != '/')
        end--;
    *put_number(end, descriptor) = '\0';
    return open(path, flags | O_CLOEXEC);
}

static const struct plan *map_plan(const struct message *message)
{
    int file = command_open_its_file(message->answer.descriptor, O_RDONLY);
    if (file < 0)
        return NULL;
    struct plan head = {0};
    long memory =
        read(file, &head, sizeof head) == sizeof head && head.checksum == message->answer.checksum
            ? SYSTEM_CALL(SYS_mmap, 0, head.size, PROT_READ, MAP_PRIVATE, file)
            : -1;
    close(file);
    return memory < 0 ? NULL : (const struct plan *)memory;
}

const struct plan *command_ask(struct message *message, const char *path)
{
    int binary = message->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (binary < 0)
        return NULL;
    bool is_answered = wait_for_answer(message) && message->answer.descriptor >= 0;
    close(binary);
    return is_answered ? map_plan(message) : NULL;
}

void command_tell(struct message *message)
{
    store_release(state_of(message), in_phase(*state_of(message), PHASE_TOLD));
    fetch_and_add(&exchange->messages_told, 1);
}
