#include "sample/memory/callers.h"

#include "text/prefix.h"

#include <stdio.h>
#include <string.h>

enum { WORD = sizeof(uint64_t), RECENT_SITES = 1 << 17 };

struct recent_site {
    uint64_t key;
    uint32_t site;
};

static const struct code_point *point_at(const struct callers *callers, uint32_t depth)
{
    return &callers->unwinder->modules->points.at[callers->unwinder->stack.points.at[depth]];
}

static const char *name_at(const struct callers *callers, uint32_t depth)
{
    return profile_zone_name(callers->paths->modules->builder->profile,
                             point_at(callers, depth)->zone)
        .bytes;
}

static bool is_in_binary(const struct callers *callers, uint32_t depth, const char *start)
{
    const struct profile *profile = callers->paths->modules->builder->profile;
    uint32_t binary = depth < callers->unwinder->stack.points.count
                          ? profile->zones.at[point_at(callers, depth)->zone].module
                          : NO_INDEX;
    return binary != NO_INDEX && begins_with(basename(profile->texts.at[binary].bytes), start);
}

static union step_rule simplify(const struct rule *rule)
{
    static const uint8_t kept[] = {CPU_KEPT_REGISTERS};
    const uint8_t *frame = memchr(kept, REGISTER_FRAME, sizeof kept);
    if (rule->kind != RULE_PLAIN || rule->is_of_signal || rule->is_of_stub ||
        rule->return_at != -WORD ||
        (rule->base_register != REGISTER_STACK && rule->base_register != REGISTER_FRAME))
        return (union step_rule){.word = 0};
    return (union step_rule){{rule->base_offset, rule->saved_at[frame - kept],
                              rule->base_register == REGISTER_STACK ? STEP_FROM_STACK_POINTER
                                                                    : STEP_FROM_FRAME_POINTER}};
}

/* Only steps that have just worked are taught, and none from a signal's frame. */
static void teach(const struct callers *callers, const struct entry_registers *from)
{
    uint64_t address = from->instruction;
    const struct call_stack *stack = &callers->unwinder->stack;
    for (uint32_t i = 0; i < stack->points.count && i <= stack->returns.count; i++) {
        bool is_last = i == stack->returns.count;
        union step_rule rule = simplify(&point_at(callers, i)->rule);
        if (is_last && stack->is_whole && !stack->is_joined)
            rule = (union step_rule){.kind = STEP_NOWHERE};
        else if (is_last)
            return;
        uint64_t key = step_key((uint32_t)from->layout, address);
        if (rule.word != 0 && code_point_at(&callers->unwinder->walker.code, address - (i > 0)) ==
                                  stack->points.at[i])
            callers->log->steps[step_place(key)] = (struct step_slot){rule.word, key ^ rule.word};
        address = is_last ? 0 : stack->returns.at[i].word;
    }
}

static void read_registers(struct sample *sample, const struct entry_registers *from, size_t room)
{
    static const uint8_t kept[] = {CPU_KEPT_REGISTERS};
    for (size_t i = 0, other = 0; i < COUNT_OF(kept); i++)
        sample->registers.values[kept[i]] =
            kept[i] == REGISTER_FRAME ? from->frame : from->others[other++];
    sample->registers.values[REGISTER_PC] = from->instruction;
    sample->registers.values[REGISTER_STACK] = from->stack;
    sample->has_registers = true;
    sample->stack = (const uint8_t *)(from + 1);
    sample->stack_size = smaller_of(from->stack_size, room - sizeof *from);
}

static bool is_wrapper(const struct callers *callers, uint32_t depth)
{
    return (strcmp(name_at(callers, depth), OWN_ROW) == 0 &&
            !point_at(callers, depth)->is_of_library) ||
           begins_with(name_at(callers, depth), "operator new");
}

/* A block is charged to whoever called the allocator. */
static void drop_allocator(const struct callers *callers)
{
    struct call_stack *stack = &callers->unwinder->stack;
    uint32_t count = 0;
    while (count < stack->points.count &&
           (is_wrapper(callers, count) || strcmp(name_at(callers, count), "lapse_allocated") == 0))
        count++;
    /* An allocator's `new` may call malloc through functions of its own. */
    for (uint32_t i = count; i < smaller_of(stack->points.count, count + 4); i++)
        if (is_wrapper(callers, i))
            count = i + 1;
    stack->points.count -= count;
    if (count > 0)
        memmove(stack->points.at, stack->points.at + count, stack->points.count * sizeof(uint32_t));
}

/* The loader's tables, libstdc++'s reserve for exceptions, and libc's buffers and settings. */
static bool is_of_runtime(const struct callers *callers)
{
    /* How their names begin. A libc without symbols shows only the public ones. */
    static const char *const keepers[] = {"_IO_file_doallocate",
                                          "_IO_wfile_doallocate",
                                          "setlocale",
                                          "bindtextdomain",
                                          "textdomain",
                                          "tzset",
                                          "__tz_convert",
                                          "__new_exitfn",
                                          "__nss_",
                                          "nss_",
                                          "getpw",
                                          "getgrgid",
                                          "getgrnam",
                                          "__gconv_find_",
                                          "__wcsmbs_load_conv",
                                          "__dcigettext",
                                          "dlerror",
                                          "_dlerror_run",
                                          "strerror",
                                          "strsignal"};
    uint32_t depth = 0;
    if (is_in_binary(callers, 0, "libstdc++.so") && is_in_binary(callers, 1, "ld-linux"))
        return true;
    for (; is_in_binary(callers, depth, "libc.so"); depth++)
        for (size_t i = 0; i < COUNT_OF(keepers); i++)
            if (begins_with(name_at(callers, depth), keepers[i]))
                return true;
    if (depth < callers->unwinder->stack.points.count && point_at(callers, depth)->is_of_library)
        return true;
    return is_in_binary(callers, depth, "ld-linux") || is_in_binary(callers, depth, "liblapse");
}

static uint32_t add_site(struct callers *callers, struct built_path zones, const char *pool,
                         size_t pool_size)
{
    struct builder *builder = callers->paths->modules->builder;
    char name[sizeof "(pool )" + POOL_NAME_WORDS * WORD];
    drop_allocator(callers);
    struct built_path path = paths_find(callers->paths, zones, &callers->unwinder->stack);
    snprintf(name, sizeof name, "(pool %.*s)", (int)pool_size, pool);
    if (pool_size > 0 || path.step == zones.step)
        path.step = paths_find_row(builder, path.thread, path.step, pool_size > 0 ? name : OWN_ROW);
    uint32_t site = sites_find(callers->sites, path);
    if (!builder_has_memory(builder, site != NO_INDEX))
        return NO_INDEX;
    callers->sites->list.at[site].is_of_runtime = is_of_runtime(callers);
    return site;
}

uint32_t callers_find_site(struct callers *callers, struct ring_entry entry,
                           struct allocating_thread thread)
{
    static const address_space nowhere;
    uint32_t pool_words = entry.at->pool_words;
    size_t least_words = entry.kind == ENTRY_WITH_STACK ? sizeof(struct entry_registers) / WORD : 1;
    if (pool_words > POOL_NAME_WORDS || entry.words < LONG_ENTRY_WORDS + pool_words + least_words ||
        !builder_has_memory(callers->paths->modules->builder,
                            callers->recent ||
                                (callers->recent = calloc(RECENT_SITES, sizeof *callers->recent))))
        return NO_INDEX;
    const uint64_t *rest = entry.at->rest + pool_words;
    size_t count = entry.words - LONG_ENTRY_WORDS - pool_words;
    uint64_t key =
        hash_with(hash_with(0, (uint64_t)thread.image << 32 | thread.zones.thread),
                  (uint64_t)thread.zones.step << 32 | (thread.process ? thread.process->loads : 0));
    for (size_t i = 0; entry.kind == ENTRY_WITH_CALLS && i < pool_words + count; i++)
        key = hash_with(key, entry.at->rest[i]);
    struct recent_site *recent = &callers->recent[(key >> 32) % RECENT_SITES];
    if (entry.kind == ENTRY_WITH_CALLS && recent->key == key)
        return recent->site;

    struct sample sample = {thread.process ? thread.process->pid : 0,
                            thread.tid,
                            entry.at->time_ns,
                            .user_ns = 1,
                            .chain = rest,
                            .chain_length = count};
    if (entry.kind == ENTRY_WITH_STACK)
        read_registers(&sample, (const struct entry_registers *)rest, count * WORD);
    callers->paths->modules->now_ns = sample.time_ns;
    unwind(callers->unwinder, &sample, thread.process ? &thread.process->space : &nowhere);
    if (entry.kind == ENTRY_WITH_STACK)
        teach(callers, (const struct entry_registers *)rest);
    else
        callers->unwinder->stack.is_whole |= callers->unwinder->stack.points.count == count;
    uint32_t site =
        add_site(callers, thread.zones, (const char *)entry.at->rest, pool_words * WORD);
    if (entry.kind == ENTRY_WITH_CALLS)
        *recent = (struct recent_site){key, site};
    return site;
}
