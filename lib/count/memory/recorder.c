#include "count/memory/recorder.h"

#include "agent/system.h"
#include "count/memory/own_ids.h"
#include "count/memory/stack.h"
#include "count/memory/writer.h"

#include <string.h>
#include <sys/mman.h>

enum { WORD = sizeof(uint64_t) };

/* The agent samples where perf_event_open is denied, and has to say itself what is loaded. */
__attribute__((weak, visibility("default"))) void lapse_agent_tell_modules(void);

static const uint32_t no_image;
static uint32_t *wiped_by_fork; /* the image, then its layout if that is not the first */
static bool sees_malloc;

__thread struct recorder recorder;
const uint32_t *recorder_image = &no_image;
bool recorder_takes_all;

void recorder_start(bool can_wrap_malloc, uintptr_t first_stack_top)
{
    long page =
        SYSTEM_CALL(SYS_mmap, 0, WORD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (page < 0 || SYSTEM_CALL(SYS_madvise, page, WORD, MADV_WIPEONFORK) != 0)
        return;
    own_ids_start();
    stack_start(first_stack_top);
    sees_malloc = can_wrap_malloc;
    recorder_takes_all = allocation_log->takes_all;
    recorder_image = wiped_by_fork = (uint32_t *)page;
    recorder_open_account();
}

/* The natural logarithm of a random fraction, less its sign, in units of CERTAIN_WEIGHT. */
static int64_t draw_weight(void)
{
    enum { POINT = 31, PLACES = 16, LN_2 = 45426 /* in so many binary places */ };
    recorder.random =
        recorder.random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    uint32_t drawn = (uint32_t)(recorder.random >> 32) | 1;
    int zeros = __builtin_clz(drawn);
    uint64_t fraction = (uint64_t)drawn << zeros;
    int64_t logarithm = (int64_t)(zeros + 1) << PLACES;
    /* Squaring doubles a logarithm, and so shows its next binary digit. */
    for (int place = PLACES - 1; place >= 0; place--) {
        fraction = fraction * fraction >> POINT;
        int digit = (int)(fraction >> (POINT + 1));
        fraction >>= digit;
        logarithm -= (int64_t)digit << place;
    }
    return logarithm * LN_2;
}

/* Samples thin out as the run goes on, so that a short one has enough and a long one few more. */
static void set_weights(void)
{
    enum { SAMPLES = 4096 };
    uint64_t count = recorder.account->count - recorder.told_count;
    uint64_t bytes = recorder.account->bytes - recorder.told_bytes;
    recorder.told_count += count;
    recorder.told_bytes += bytes;
    count += fetch_and_add(&allocation_log->count, count);
    bytes += fetch_and_add(&allocation_log->bytes, bytes);
    recorder.weight_of_call = CERTAIN_WEIGHT / larger_of(count / SAMPLES, 1);
    recorder.weight_of_byte =
        CERTAIN_WEIGHT / smaller_of(larger_of(bytes / SAMPLES, 1), ALWAYS_TAKEN_SIZE);
    recorder.weight_left = draw_weight();
}

/* The command frees the accounts of threads that have ended. */
static struct allocation_account *take_account(void)
{
    for (size_t i = 0; i < ACCOUNTS; i++) {
        struct allocation_account *account =
            &allocation_log->accounts[fetch_and_add(&allocation_log->accounts_taken, 1) % ACCOUNTS];
        uint32_t is_taken = false;
        if (compare_and_swap(&account->is_taken, &is_taken, true))
            return account;
    }
    return NULL;
}

bool recorder_open_account(void)
{
    static __thread bool has_none __attribute__((tls_model("initial-exec")));
    if (!wiped_by_fork || has_none)
        return false;
    uint32_t image = 0;
    if (load_relaxed(wiped_by_fork) == 0)
        compare_and_swap(wiped_by_fork, &image, fetch_and_add(&allocation_log->images, 1) + 1);
    struct allocation_account *account = take_account();
    if ((has_none = !account)) {
        fetch_and_add(&allocation_log->lost, 1);
        return false;
    }
    account->image = load_relaxed(wiped_by_fork);
    struct own_ids ids = own_ids_find();
    account->pid = ids.pid;
    account->tid = ids.tid;
    struct log_entry *entry = writer_start(SHORT_ENTRY_WORDS, account);
    if (entry)
        writer_finish(entry, sees_malloc ? ENTRY_THREAD : ENTRY_OWN_MALLOC);
    recorder = (struct recorder){account, recorder.calls, .weight_of_call = CERTAIN_WEIGHT,
                                 .image_plus_one = account->image + 1,
                                 .random = __builtin_ia32_rdtsc() ^ (uint64_t)account->tid << 40};
    if (!recorder_takes_all)
        set_weights();
    return true;
}

/* `words` are those that it needs after a pool's name. */
static struct log_entry *start_entry(const char *pool, uintptr_t address, size_t words)
{
    size_t pool_words = pool ? smaller_of(strlen(pool) / WORD + 1, POOL_NAME_WORDS) : 0;
    struct log_entry *entry = writer_start(LONG_ENTRY_WORDS + pool_words + words, recorder.account);
    if (!entry)
        return NULL;
    entry->address = address;
    entry->pool_words = (uint32_t)pool_words;
    if (pool)
        copy_text((char *)entry->rest, pool, pool_words * WORD);
    return entry;
}

static struct log_entry *write_calls(const char *pool, uintptr_t address,
                                     const struct entry_registers *registers, uintptr_t top)
{
    enum { USUAL_DEPTH = 64, MOST_CALLS = MOST_ENTRY_WORDS / 2 };
    uint64_t calls[USUAL_DEPTH];
    size_t count = top ? stack_walk(registers, top, calls, USUAL_DEPTH) : 0;
    struct log_entry *entry = count - 1 < MOST_CALLS ? start_entry(pool, address, count) : NULL;
    if (!entry)
        return NULL;
    uint64_t *to = entry->rest + entry->pool_words;
    for (size_t i = 0; i < smaller_of(count, USUAL_DEPTH); i++)
        to[i] = calls[i];
    if (count <= USUAL_DEPTH || stack_walk(registers, top, to, count) == count)
        return entry;
    /* A rule was replaced between the two walks. Freeing address 0 says nothing. */
    entry->address = 0;
    writer_finish(entry, ENTRY_FREED);
    return NULL;
}

static struct log_entry *write_stack(const char *pool, uintptr_t address,
                                     const struct entry_registers *registers, uintptr_t top)
{
    enum { MOST_OF_OWN = MOST_ENTRY_WORDS / 2 * WORD, MOST_OF_OTHER = 16 << 10 };
    size_t size = top ? smaller_of(top - registers->stack, MOST_OF_OWN) : MOST_OF_OTHER;
    if (lapse_agent_tell_modules)
        lapse_agent_tell_modules();
    struct log_entry *entry = start_entry(pool, address, (sizeof *registers + size) / WORD + 1);
    if (!entry)
        return NULL;
    struct entry_registers *copy = (struct entry_registers *)(entry->rest + entry->pool_words);
    *copy = *registers;
    if (top)
        memcpy(copy + 1, (const void *)registers->stack, size);
    copy->stack_size = top ? size : copy_what_is_there(copy + 1, registers->stack, size);
    return entry;
}

void recorder_take(const char *pool, uintptr_t address, size_t size, uint64_t weight)
{
    struct entry_registers registers;
    STACK_READ_REGISTERS(&registers);
    uint32_t layout = load_relaxed(&wiped_by_fork[1]);
    registers.layout = layout ? layout : recorder.image_plus_one - 1;
    uintptr_t top = stack_top(registers.stack);
    struct log_entry *entry = write_calls(pool, address, &registers, top);
    enum entry_kind kind = entry ? ENTRY_WITH_CALLS : ENTRY_WITH_STACK;
    if (entry || (entry = write_stack(pool, address, &registers, top))) {
        entry->size = size;
        entry->weight = weight;
        entry->ticks = __builtin_ia32_rdtsc();
        writer_finish(entry, kind);
    }
    if (recorder_takes_all)
        return;
    taken_add(address);
    set_weights();
}

void recorder_code_unloaded(void)
{
    if (wiped_by_fork)
        store_relaxed(&wiped_by_fork[1], fetch_and_add(&allocation_log->images, 1) + 1);
}

static void tell(enum entry_kind kind, uintptr_t address)
{
    struct log_entry *entry = writer_start(SHORT_ENTRY_WORDS, recorder.account);
    if (entry) {
        entry->address = address;
        writer_finish(entry, kind);
    }
}

bool recorder_tell_of_end(uintptr_t address)
{
    if ((!recorder_takes_all && !taken_remove(address)) || !recorder_is_ready())
        return false;
    tell(ENTRY_FREED, address);
    return true;
}

void recorder_freed_in_vain(uintptr_t address)
{
    tell(ENTRY_FREED_IN_VAIN, address);
    if (!recorder_takes_all)
        taken_add(address);
}

/* Its blocks stay among the taken ones, which at worst tells of a block that is not there. */
void recorder_pool_freed(uintptr_t address)
{
    if (recorder_is_ready())
        tell(ENTRY_POOL_FREED, address);
}
