#include "sample/sources/perf_records.h"

#include "os/os.h"

#include <time.h>

struct task_record {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
};

struct name_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    char name[];
};

struct map_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size, file_offset;
    union {
        struct {
            uint8_t build_id_size, reserved[3], build_id[20];
        };
        struct {
            uint64_t device, inode; /* of a file whose build id is not given */
        };
    };
    uint32_t protection, flags;
    char path[];
};

struct count_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t ns;
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id, count;
};

struct sample_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t time_ns, period_ns;
    uint64_t words[]; /* the registers and the stack, or the chain */
};

void perf_records_describe(struct perf_event_attr *event, uint32_t stack_size)
{
    event->sample_type =
        PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
        (CPU_CAN_UNWIND ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : PERF_SAMPLE_CALLCHAIN);
    event->sample_regs_user = CPU_PERF_REGISTER_MASK;
    event->sample_stack_user = CPU_CAN_UNWIND ? stack_size : 0;
    event->exclude_callchain_kernel = event->sample_id_all = event->use_clockid = 1;
    event->clockid = CLOCK_MONOTONIC;
}

/* Every record but a sample ends with it. */
size_t perf_record_time_offset(const struct perf_event_header *record)
{
    return record->type == PERF_RECORD_SAMPLE ? offsetof(struct sample_record, time_ns)
                                              : record->size - sizeof(uint64_t);
}

static const uint8_t register_numbers[] = {CPU_PERF_REGISTERS};

/* The registers have a word before them, and so has the stack. */
enum {
    STACK_OFFSET =
        sizeof(struct sample_record) + (COUNT_OF(register_numbers) + 2) * sizeof(uint64_t)
};

size_t perf_record_used_size(const struct perf_event_header *record, uint64_t last_word)
{
    bool has_stack =
        CPU_CAN_UNWIND && record->type == PERF_RECORD_SAMPLE && record->size > STACK_OFFSET;
    return has_stack ? (size_t)smaller_of(record->size, STACK_OFFSET + last_word / 8 * 8)
                     : record->size;
}

static void take_registers_and_stack(struct sample *sample, const struct sample_record *record)
{
    /* A thread that is ending has none. */
    if (record->words[0] == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    for (size_t i = 0; i < COUNT_OF(register_numbers); i++)
        sample->registers.values[register_numbers[i]] = record->words[1 + i];
    /* A 32-bit program is not unwound, but its innermost function is known. */
    if (record->words[0] != PERF_SAMPLE_REGS_ABI_64) {
        sample->chain = &sample->registers.values[REGISTER_PC];
        sample->chain_length = 1;
        return;
    }
    sample->has_registers = true;
    sample->stack = (const uint8_t *)record + STACK_OFFSET;
    sample->stack_size = record->header.size - (size_t)STACK_OFFSET;
}

static void take_chain(struct sample *sample, const struct sample_record *record)
{
    const uint64_t *words = record->words;
    bool has_marker = words[0] > 0 && words[1] == PERF_CONTEXT_USER;
    sample->chain = words + 1 + has_marker;
    sample->chain_length = (size_t)words[0] - has_marker;
}

static void deliver_sample(const struct sample_record *record, struct tracker *tracker)
{
    struct sample sample = {.pid = record->pid, .tid = record->tid, .time_ns = record->time_ns};
    bool is_in_kernel =
        (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    *(is_in_kernel ? &sample.kernel_ns : &sample.user_ns) = record->period_ns;
    (CPU_CAN_UNWIND ? take_registers_and_stack : take_chain)(&sample, record);
    tracker_sample(tracker, &sample);
}

static void deliver_map(const struct map_record *record, uint64_t time_ns, struct tracker *tracker)
{
    bool has_id = record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
    struct build_id id = build_id_of_bytes(record->build_id, has_id ? record->build_id_size : 0);
    struct sought_binary loaded = {record->path,
                                   id.text,
                                   record->pid,
                                   has_id ? 0 : record->inode,
                                   time_ns + os_wall_ns() - os_now_ns(),
                                   false};
    struct code_mapping mapping = {record->start, record->start + record->size, record->file_offset,
                                   NULL};
    tracker_load(tracker, mapping, loaded);
}

void perf_record_deliver(const struct perf_event_header *record, struct tracker *tracker)
{
    const struct task_record *task = (const void *)record;
    const struct name_record *name = (const void *)record;
    const struct count_record *count = (const void *)record;
    uint64_t time_ns = ((const uint64_t *)record)[perf_record_time_offset(record) / sizeof time_ns];
    if (record->type == PERF_RECORD_MMAP2 || record->type == PERF_RECORD_COMM)
        tracker_advance(tracker, time_ns);
    if (record->type == PERF_RECORD_SAMPLE)
        deliver_sample((const void *)record, tracker);
    else if (record->type == PERF_RECORD_MMAP2)
        deliver_map((const void *)record, time_ns, tracker);
    else if (record->type == PERF_RECORD_FORK)
        tracker_begin(tracker, task->pid, task->tid, task->parent_tid, time_ns);
    else if (record->type == PERF_RECORD_EXIT)
        tracker_end(tracker, task->tid, time_ns);
    else if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
        tracker_exec(tracker, name->pid, name->name, time_ns);
    else if (record->type == PERF_RECORD_COMM)
        tracker_rename(tracker, name->tid, name->name);
    else if (record->type == PERF_RECORD_READ)
        tracker_add_used(tracker, count->tid, count->ns);
    else if (record->type == PERF_RECORD_LOST)
        tracker->samples_lost += ((const struct lost_record *)record)->count;
}
