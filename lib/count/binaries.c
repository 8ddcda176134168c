#include "count/binaries.h"

#include "agent/system.h"
#include "count/code.h"
#include "count/command.h"
#include "count/counters.h"
#include "region/layout.h"
#include "text/prefix.h"

#include <fcntl.h>
#include <string.h>

enum { MOST_BINARIES = 8192, PAGE = 4096, LENGTH_BITS = 20 };

/* A first page and a number of pages, in one word so that no reader sees half of it. */
typedef uint64_t page_range;

/* Only the thread that holds the loader's lock writes here. */
static struct binary {
    const struct link_map *entry; /* or NULL if the place is free */
    struct applied_plan applied;  /* its plan is NULL if it is not counted */
    page_range own_pages, stub_pages;
    uint32_t seen_in_round;
} binaries[MOST_BINARIES];
static size_t binary_count;

static const struct r_debug *followed;
static uint32_t reason_for_all;

static page_range pages_of(uint64_t start, uint64_t end)
{
    return start / PAGE << LENGTH_BITS | (round_up_to(end, PAGE) / PAGE - start / PAGE);
}

static bool is_in_pages(page_range pages, uint64_t address)
{
    return address / PAGE - (pages >> LENGTH_BITS) < pages % (1 << LENGTH_BITS);
}

static bool is_of_system(const char *path)
{
    const char *folder = begins_with(path, "/usr/") ? path + strlen("/usr") : path;
    return begins_with(folder, "/lib/") || begins_with(folder, "/lib64/");
}

static uint32_t reason_to_leave(const struct link_map *entry, uint32_t uncounted)
{
    const char *path = entry->l_name;
    if (entry->l_addr == followed->r_ldbase || begins_with(path, "linux-vdso.") ||
        entry->l_ld == _DYNAMIC)
        return UNCOUNTED_NOT_LOADED;
    return !exchange->counts_system && is_of_system(path) ? UNCOUNTED_IN_SYSTEM : uncounted;
}

/* Returns an uncounted_reason, or 0. */
static uint32_t start_counting(struct binary *binary, struct message *message, const char *path)
{
    struct applied_plan applied = {command_ask(message, path), binary->entry->l_addr, 0};
    if (!applied.plan)
        return UNCOUNTED_REFUSED;
    uint32_t reason = applied.plan->refusal;
    uint32_t first = message->answer.first_counter;
    if (reason == 0 &&
        !(counters_make_room((uint64_t)first + applied.plan->parts[PLAN_COUNTERS].count) &&
          code_apply(&applied, first)))
        reason = UNCOUNTED_REFUSED;
    if (reason != 0) {
        code_release(applied);
        return reason;
    }
    binary->applied.stubs = message->stubs = applied.stubs;
    binary->applied.plan = applied.plan;
    store_release(&binary->own_pages,
                  pages_of(applied.bias + applied.plan->start, applied.bias + applied.plan->end));
    store_release(&binary->stub_pages,
                  pages_of(applied.stubs, applied.stubs + applied.plan->parts[PLAN_STUBS].count));
    return 0;
}

/* The loader has no name for the program, and may have a relative one for a library. */
static void put_whole_path(char *to, size_t size, const char *name)
{
    long length = 0;
    if (!name[0]) {
        length = SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", to, size - 1);
    } else if (name[0] != '/') {
        length = SYSTEM_CALL(SYS_getcwd, to, size - 1);
        if (length > 0)
            to[length - 1] = '/';
    }
    size_t used = length > 0 ? (size_t)length : 0;
    copy_text(to + used, name, size - used);
}

static void add_binary(struct binary *binary, const struct link_map *entry, uint32_t uncounted)
{
    const char *path = entry->l_name[0] ? entry->l_name : "/proc/self/exe";
    binary->entry = entry;
    binary->applied.bias = entry->l_addr;
    struct message *message = command_start_message();
    if (!message)
        return;
    copy_text(message->path, entry->l_name, sizeof message->path);
    message->bias = entry->l_addr;
    message->dynamic = (uintptr_t)entry->l_ld;
    message->uncounted = reason_to_leave(entry, uncounted);
    if (message->uncounted == 0)
        message->uncounted = start_counting(binary, message, path);
    /* Other processes may have counted it, and the command must learn that they missed calls. */
    if (message->uncounted != 0 && message->uncounted != UNCOUNTED_NOT_LOADED)
        put_whole_path(message->path, sizeof message->path, entry->l_name);
    command_tell(message);
}

static void forget_binary(struct binary *binary)
{
    struct applied_plan applied = binary->applied;
    store_release(&binary->own_pages, 0);
    store_release(&binary->stub_pages, 0);
    store_release(&binary->applied.plan, NULL);
    binary->entry = NULL;
    if (applied.plan)
        code_release(applied);
}

/* Most are where the search for the last one ended. NULL finds a free place. */
static struct binary *find_binary(const struct link_map *entry)
{
    static size_t last;
    for (size_t i = 0; i < binary_count; i++) {
        size_t at = (last + i) % binary_count;
        if (binaries[at].entry == entry)
            return &binaries[last = at];
    }
    if (entry || binary_count == MOST_BINARIES)
        return NULL;
    store_release(&binary_count, binary_count + 1);
    return &binaries[binary_count - 1];
}

/* From version 2 on, the loader's record leads to those of the namespaces that dlmopen makes. */
static const struct r_debug *next_namespace(const struct r_debug *space)
{
    return space->r_version >= 2 ? *(const struct r_debug *const *)(space + 1) : NULL;
}

static void visit_namespace(const struct r_debug *space, uint32_t round, uint32_t uncounted)
{
    for (const struct link_map *entry = space->r_map; entry; entry = entry->l_next) {
        struct binary *binary = find_binary(entry);
        if (!binary && (binary = find_binary(NULL)))
            add_binary(binary, entry, uncounted);
        if (binary)
            binary->seen_in_round = round;
        else
            store_relaxed(&exchange->has_lost_counts, true);
    }
}

/* The loader calls this before and after each change, and before any constructor runs. */
static void catch_up(void)
{
    static uint32_t round;
    round++;
    visit_namespace(followed, round, reason_for_all);
    /* Any others at the start are those of LD_AUDIT, whose libraries have run already. */
    for (const struct r_debug *space = followed; (space = next_namespace(space));)
        visit_namespace(space, round, round == 1 ? UNCOUNTED_OUT_OF_REACH : 0);
    for (size_t i = 0; i < binary_count; i++)
        if (binaries[i].entry && binaries[i].seen_in_round != round)
            forget_binary(&binaries[i]);
}

/*
 * The loader calls an empty function for debuggers' sake, and padding follows that. A wrapper
 * around dlopen would break RUNPATH. The audit interface fixes the size of thread-local storage
 * before any library is loaded, so that programs with jemalloc or a sanitizer fail to start.
 */
static bool listen_to_loader(void)
{
    enum { RETURN = 0xc3, ALIGNMENT = 16 };
    static const uint8_t landing[] = {0xf3, 0x0f, 0x1e, 0xfa};
    uint8_t *code = (uint8_t *)followed->r_brk;
    size_t start = memcmp(code, landing, sizeof landing) == 0 ? sizeof landing : 0;
    bool is_padded = start > 0 || (followed->r_brk % ALIGNMENT == 0 && code[1] == 0x66);
    return code[start] == RETURN && is_padded &&
           code_divert(code, JUMP_SIZE, OPCODE_JUMP, catch_up);
}

/* A program that names _r_debug has a copy of it, which is too short and never changes. */
static const struct r_debug *original_of(const struct r_debug *loader)
{
    for (const Elf64_Dyn *entry = loader->r_map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr != 0)
            return (const struct r_debug *)entry->d_un.d_ptr;
    return loader;
}

void binaries_follow(const struct r_debug *loader, uint32_t uncounted)
{
    followed = original_of(loader);
    reason_for_all = uncounted;
    catch_up();
    if (uncounted == 0)
        listen_to_loader();
}

bool binaries_find_origin(uint64_t address, uint64_t *original)
{
    for (size_t i = 0, count = load_acquire(&binary_count); i < count; i++) {
        const struct binary *binary = &binaries[i];
        /* Another thread may be unloading any binary but the one that this thread is in. */
        if (!is_in_pages(load_acquire(&binary->own_pages), address) &&
            !is_in_pages(load_acquire(&binary->stub_pages), address))
            continue;
        struct applied_plan applied = {load_acquire(&binary->applied.plan), binary->applied.bias,
                                       binary->applied.stubs};
        if (applied.plan && plan_find_origin(applied, address, original))
            return true;
    }
    return false;
}
