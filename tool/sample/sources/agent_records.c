#include "sample/sources/agent_records.h"

#include "symbols/symbol_table.h"

#include <elf.h>
#include <limits.h>
#include <stdlib.h>

_Static_assert(sizeof(struct news_record) <= NEWS_SLOT_SIZE, "a record must fit its slot");

static bool copy_part(void *to, size_t size, const struct news_record *record, uint64_t offset)
{
    bool is_there = offset <= sizeof record->first_bytes - size;
    if (is_there)
        memcpy(to, record->first_bytes + offset, size);
    return is_there;
}

static bool read_segment(Elf64_Phdr *segment, const struct news_record *record, size_t index)
{
    Elf64_Ehdr header;
    memcpy(&header, record->first_bytes, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && index < header.e_phnum &&
           copy_part(segment, sizeof *segment, record, header.e_phoff + index * sizeof *segment);
}

static void look_for_build_id(struct build_id *id, const struct news_record *record,
                              const Elf64_Phdr *notes)
{
    uint64_t alignment = notes->p_align == 8 ? 8 : 4;
    Elf64_Nhdr note;
    for (uint64_t at = notes->p_offset;
         at - notes->p_offset < notes->p_filesz && copy_part(&note, sizeof note, record, at);) {
        uint8_t bytes[sizeof id->text / 2 - 1];
        at += round_up_to(sizeof note + note.n_namesz, alignment);
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            note.n_descsz <= sizeof bytes && copy_part(bytes, note.n_descsz, record, at))
            for (size_t i = 0; i < note.n_descsz; i++)
                snprintf(id->text + 2 * i, sizeof "ff", "%02x", bytes[i]);
        at += round_up_to(note.n_descsz, alignment);
    }
}

static void deliver_module(const struct news_record *record, const char *path,
                           struct tracker *tracker)
{
    enum { PAGE_SIZE = 4096 };
    struct build_id id = {""};
    Elf64_Phdr segment;
    /* The loader knows it by a link, and the kernel and other profiles by the file's own name. */
    char resolved[PATH_MAX];
    if (path[0] == '/' && realpath(path, resolved))
        path = resolved;
    struct tracked_process *process = tasks_find_process(&tracker->tasks, record->head.pid);
    if (process && record->is_first)
        process->space.count = 0;
    for (size_t i = 0; read_segment(&segment, record, i); i++)
        if (segment.p_type == PT_NOTE)
            look_for_build_id(&id, record, &segment);
    for (size_t i = 0; read_segment(&segment, record, i); i++) {
        uint64_t start = record->bias + segment.p_vaddr;
        struct code_mapping mapping = {start - start % PAGE_SIZE,
                                       round_up_to(start + segment.p_memsz, PAGE_SIZE),
                                       segment.p_offset - start % PAGE_SIZE, NULL};
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            tracker_map(tracker, record->head.pid, mapping, path, id.text);
    }
}

/* Code that runs outside every module was generated, and its callers are likely to be near it. */
static void map_generated_code(struct tracker *tracker, uint32_t pid, uint64_t address)
{
    enum { NEAR = 1 << 28 };
    const struct tracked_process *process = tasks_find_process(&tracker->tasks, pid);
    if (!process || address_space_find(&process->space, address))
        return;
    struct code_mapping gap = {.start = address - smaller_of(address, NEAR), .end = address + NEAR};
    for (uint32_t i = 0; i < process->space.count; i++) {
        const struct code_mapping *known = &process->space.at[i];
        if (known->end <= address)
            gap.start = larger_of(gap.start, known->end);
        else
            gap.end = smaller_of(gap.end, known->start);
    }
    gap.file_offset = gap.start;
    tracker_map(tracker, pid, gap, "//anon", "");
}

static void deliver_sample(const struct sample_slot *slot, struct tracker *tracker)
{
    struct sample sample = {.pid = slot->head.pid,
                            .tid = slot->head.tid,
                            .time_ns = slot->head.time_ns,
                            .user_ns = slot->user_ns,
                            .kernel_ns = slot->kernel_ns,
                            .has_registers = true,
                            .stack = slot->stack,
                            .stack_size = smaller_of(slot->stack_size, MOST_STACK_BYTES)};
    memcpy(sample.registers.values, slot->registers,
           smaller_of(sizeof sample.registers.values, sizeof slot->registers));
    map_generated_code(tracker, sample.pid, sample.registers.values[REGISTER_PC]);
    tracker_sample(tracker, &sample);
}

/* Modules are told only before a sample, so that none follows does not mean an escape. */
static void note_exec(struct tracker *tracker, uint32_t pid, const char *name, uint64_t time_ns)
{
    tracker_exec(tracker, pid, name, time_ns);
    struct tracked_process *process = tasks_find_process(&tracker->tasks, pid);
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, pid);
    if (!process || !thread)
        return;
    process->has_just_loaded = thread->account.has_escaped = false;
    process->has_begun_program = true;
    process->mappings_read_ns = 0;
}

static void note_escape(struct tracker *tracker, uint32_t tid, const char *program)
{
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, tid);
    if (thread && !thread->account.has_escaped) {
        thread->account.has_escaped = true;
        tracker_warn(tracker, WARNING_NOT_SAMPLED, program, 1);
    }
}

void agent_records_tell_unreachable(struct tracker *tracker, uint32_t pid, const char *program,
                                    uint64_t time_ns)
{
    char name[TASK_NAME_SIZE];
    snprintf(name, sizeof name, "%s", basename(program));
    note_exec(tracker, pid, name, time_ns);
    note_escape(tracker, pid, basename(program));
}

static void take_back_escape(struct tracker *tracker, uint32_t tid, const char *program)
{
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, tid);
    if (thread && thread->account.has_escaped) {
        thread->account.has_escaped = false;
        tracker_warn(tracker, WARNING_NOT_SAMPLED, basename(program), (uint64_t)-1);
    }
}

static void deliver_news(const struct news_record *news, const char *name, struct tracker *tracker)
{
    const struct record *head = &news->head;
    char path[sizeof news->path];
    snprintf(path, sizeof path, "%.*s", (int)sizeof path - 1, news->path);
    tracker_advance(tracker, head->time_ns);
    if (head->kind == RECORD_EXEC_FAILED)
        take_back_escape(tracker, head->pid, path);
    if (head->kind == RECORD_PROGRAM || head->kind == RECORD_EXEC_FAILED)
        note_exec(tracker, head->pid, name, head->time_ns);
    else if (head->kind == RECORD_MODULE)
        deliver_module(news, path, tracker);
    else if (head->kind == RECORD_UNREACHABLE)
        agent_records_tell_unreachable(tracker, head->pid, path, head->time_ns);
    else if (head->kind == RECORD_GIVEN_UP)
        note_escape(tracker, head->tid, name);
    else if (head->kind == RECORD_END)
        tracker_end(tracker, head->tid, head->time_ns);
}

void agent_record_deliver(const struct record *record, bool is_sample, struct tracker *tracker)
{
    const struct record head = *record;
    char name[TASK_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)sizeof name - 1, head.name);
    if (head.pid == 0 || head.tid == 0)
        return;
    /* A child of vfork or posix_spawn is first heard of when it has something to tell. */
    struct tracked_thread *thread = tasks_find_thread(&tracker->tasks, head.tid);
    if (!thread || head.kind == RECORD_BEGIN)
        tracker_begin(tracker, head.pid, head.tid, head.parent_tid, head.time_ns);
    if (!(thread = tasks_find_thread(&tracker->tasks, head.tid)))
        return;
    thread->account.told_ns = head.used_ns;
    if (strcmp(thread->name, name) != 0)
        tracker_rename(tracker, head.tid, name);
    if (is_sample)
        deliver_sample((const void *)record, tracker);
    else
        deliver_news((const void *)record, name, tracker);
}
