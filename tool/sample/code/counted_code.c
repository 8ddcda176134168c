#include "sample/code/counted_code.h"

#include "profile/arithmetic.h"

#include <stdlib.h>

static struct module *load_module(struct counted_code *code, const struct message *message,
                                  const struct served_plan *served)
{
    char name[sizeof message->path];
    char path[PATH_MAX] = "";
    struct sought_binary sought = {path, "", message->pid, 0, 0, false};
    snprintf(name, sizeof name, "%.*s", (int)sizeof name - 1, message->path);
    if (served) {
        sought.path = served->path;
        sought.build_id = served->build_id.text;
    } else if (name[0] != '/' || !realpath(name, path)) {
        return NULL;
    }
    return modules_load(code->modules, sought);
}

/* Each process loads the same few, and finding one takes a dozen system calls. */
static struct module *find_module(struct counted_code *code, const struct message *message,
                                  const struct served_plan *served)
{
    uint64_t key = served
                       ? (uintptr_t)served
                       : hash_bytes(0, message->path, strnlen(message->path, sizeof message->path));
    uint32_t *index = index_map_slot(&code->modules_by_name, key);
    return builder_has_memory(
               code->modules->builder,
               ARRAY_APPEND_IF_NEW(code->named_modules, index, load_module(code, message, served)))
               ? code->named_modules.at[*index]
               : NULL;
}

/* `file_start` is where the file would begin, by the place of its code. */
static uint64_t key_of_place(const struct module *module, uint64_t file_start)
{
    return hash_with((uintptr_t)module, file_start);
}

static void note_place(struct counted_code *code, uint32_t index)
{
    const struct member *member = &code->members.at[index];
    const struct plan *plan = member->applied.plan;
    const struct segment *segments = plan_part(plan, PLAN_SEGMENTS);
    for (uint32_t i = 0; i < plan->parts[PLAN_SEGMENTS].count; i++) {
        uint32_t *slot =
            index_map_slot(&code->members_by_place,
                           key_of_place(member->module, member->applied.bias + segments[i].start -
                                                            segments[i].file_offset));
        if (builder_has_memory(code->modules->builder, slot != NULL))
            *slot = index;
    }
}

static void add_member(struct counted_code *code, uint32_t family, struct member member)
{
    uint32_t *link = index_map_slot(&code->first_by_family, family);
    if (!builder_has_memory(code->modules->builder, link && ARRAY_APPEND(code->members, member)))
        return;
    /* A plugin that comes and goes must not make the list grow. */
    for (; *link != NO_INDEX; link = &code->members.at[*link].next) {
        struct member *known = &code->members.at[*link];
        /* An equal file in another's place is the same module, but has counters of its own. */
        bool has_other_plan = known->applied.plan && member.applied.plan &&
                              known->applied.plan != member.applied.plan;
        if (known->module == member.module && known->applied.bias == member.applied.bias &&
            !has_other_plan) {
            if (member.applied.plan) {
                known->applied = member.applied;
                known->first_counter = member.first_counter;
            }
            code->members.count--;
            break;
        }
    }
    if (*link == NO_INDEX)
        *link = code->members.count - 1;
    if (member.applied.plan)
        note_place(code, *link);
}

static void read_message(struct counted_code *code, const struct message *message)
{
    const struct served_plan *served = message->answer.descriptor >= 0
                                           ? count_server_plan(code->server, message->answer.plan)
                                           : NULL;
    struct module *module = find_module(code, message, served);
    if (!module || module->is_generated)
        return;
    bool is_counted = served && message->uncounted == 0;
    if (is_counted)
        module->plan = served->plan;
    else if (module->uncounted != UNCOUNTED_IN_SYSTEM)
        module->uncounted =
            (uint8_t)(message->uncounted - 1 < UNCOUNTED_REASONS - 1 ? message->uncounted
                                                                     : UNCOUNTED_REFUSED);
    add_member(code, message->family,
               (struct member){module,
                               {is_counted ? served->plan : NULL, message->bias, message->stubs},
                               message->dynamic,
                               message->answer.first_counter,
                               NO_INDEX});
}

struct told {
    uint32_t state, slot;
};

static int by_number(const void *left, const void *right)
{
    return compare_numbers(((const struct told *)left)->state, ((const struct told *)right)->state);
}

void counted_code_catch_up(struct counted_code *code)
{
    struct exchange *exchange = code->server->exchange;
    if (!exchange || code->messages_read == load_acquire(&exchange->messages_told))
        return;
    code->messages_read = load_acquire(&exchange->messages_told);
    struct told told[MESSAGE_SLOTS];
    size_t count = 0;
    for (uint32_t slot = 0; slot < MESSAGE_SLOTS; slot++) {
        told[count] = (struct told){load_acquire(&exchange->states[slot]), slot};
        count += told[count].state % PHASES == PHASE_TOLD;
    }
    qsort(told, count, sizeof *told, by_number);
    for (size_t i = 0; i < count; i++) {
        const struct message message = exchange->slots[told[i].slot];
        store_release(&exchange->states[told[i].slot], PHASE_FREE);
        read_message(code, &message);
    }
}

/* The loader maps what is preloaded before libc. */
void counted_code_check(const address_space *space)
{
    bool has_libc = false;
    for (uint32_t i = 0; i < space->count; i++) {
        if (space->at[i].module->role == MODULE_COUNTER)
            return;
        has_libc |= space->at[i].module->role == MODULE_LIBC;
    }
    for (uint32_t i = 0; has_libc && i < space->count; i++)
        if (space->at[i].module->uncounted == 0)
            space->at[i].module->uncounted = UNCOUNTED_OUT_OF_REACH;
}

bool counted_code_find_origin(struct counted_code *code, const address_space *space,
                              uint64_t address, uint64_t *original)
{
    counted_code_catch_up(code);
    for (const struct code_mapping *at = space->at; at < space->at + space->count; at++) {
        uint32_t index = at->module->plan
                             ? index_map_get(&code->members_by_place,
                                             key_of_place(at->module, at->start - at->file_offset))
                             : NO_INDEX;
        if (index != NO_INDEX &&
            plan_find_origin(code->members.at[index].applied, address, original))
            return true;
    }
    return false;
}

const struct member *counted_code_next(const struct counted_code *code, uint32_t family,
                                       const struct member *previous)
{
    uint32_t index = previous ? previous->next : index_map_get(&code->first_by_family, family);
    return index == NO_INDEX ? NULL : &code->members.at[index];
}

void counted_code_free(struct counted_code *code)
{
    free(code->members.at);
    free(code->named_modules.at);
    index_map_free(&code->first_by_family);
    index_map_free(&code->members_by_place);
    index_map_free(&code->modules_by_name);
}
