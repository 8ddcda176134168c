/* Reads one thread: its open zones, its steps and its single calls. */
#include "os/os.h"
#include "profile/reader.h"
#include "region/histogram.h"

#include <stdlib.h>
#include <string.h>

struct thread_reader {
    struct reader *reader;
    struct profile_thread *thread;
    bool is_cleared; /* the thread has yet to act on a clear, so its figures count as zero */
    uint32_t pending_count;
    struct index_map steps;
    struct index_map tallies;
};

static void add_bucket(struct thread_reader *in, struct profile_tally *tally, uint32_t bucket,
                       uint64_t count)
{
    struct profile_thread *thread = in->thread;
    if (tally->bucket_count > 0 && thread->buckets.at[thread->buckets.count - 1].bucket == bucket)
        thread->buckets.at[thread->buckets.count - 1].count += count;
    else if (count > 0 &&
             reader_has_memory(
                 in->reader, ARRAY_APPEND(thread->buckets, (struct profile_bucket){count, bucket})))
        tally->bucket_count++;
}

static bool read_packed_histogram(struct thread_reader *in, uint32_t offset,
                                  struct profile_tally *tally)
{
    const struct region_text *text = reader_peek(in->reader, offset, sizeof *text);
    uint64_t length = text ? READ_FIELD(text, length) : 0;
    if (!text || !reader_visit(in->reader, offset, sizeof *text + length))
        return false;
    const uint8_t *bytes = (const uint8_t *)(text + 1);
    struct frame_decoder numbers = {bytes, bytes + length, 0};
    for (uint32_t next = 0; numbers.at != numbers.end; next++) {
        uint64_t distance = decode_number(&numbers);
        uint64_t count = decode_number(&numbers);
        if (!numbers.at || distance >= HISTOGRAM_BUCKETS - next)
            return reader_fail(in->reader, READ_DAMAGED);
        next += (uint32_t)distance;
        add_bucket(in, tally, next, count);
    }
    return in->reader->result == READ_OK;
}

/* Adds the tally's first calls that lie below `end`, and takes them out of `buckets`. */
static void add_first_buckets(struct thread_reader *in, struct profile_tally *tally,
                              uint64_t *buckets, uint32_t end)
{
    const uint64_t mask = (1 << FIRST_BUCKET_BITS) - 1;
    while (*buckets != 0) {
        uint32_t least = end;
        unsigned least_at = 0;
        for (unsigned at = 0; at < FIRST_BUCKETS * FIRST_BUCKET_BITS; at += FIRST_BUCKET_BITS) {
            uint32_t bucket = (uint32_t)(*buckets >> at & mask);
            if (bucket != 0 && bucket < least) {
                least = bucket;
                least_at = at;
            }
        }
        if (least == end)
            return;
        *buckets &= ~(mask << least_at);
        add_bucket(in, tally, least, 1);
    }
}

static bool read_histogram(struct thread_reader *in, uint32_t offset, uint64_t first_buckets,
                           struct profile_tally *tally)
{
    struct reader *reader = in->reader;
    tally->first_bucket = in->thread->buckets.count;
    if (reader->is_saved && (offset & TALLY_PACKED))
        return read_packed_histogram(in, offset - TALLY_PACKED, tally);
    bool has_rows = offset != 0 && (reader->is_saved || offset != REGION_NO_OCTAVES);
    const uint32_t *rows =
        has_rows ? reader_visit(reader, offset, REGION_OCTAVES * sizeof *rows) : NULL;
    for (uint32_t first = 0; rows && first < HISTOGRAM_BUCKETS;
         first += REGION_BUCKETS_PER_OCTAVE) {
        uint32_t row = load_acquire(&rows[first / REGION_BUCKETS_PER_OCTAVE]);
        const region_u64 *counts =
            row ? reader_visit(reader, row, REGION_BUCKETS_PER_OCTAVE * sizeof *counts) : NULL;
        for (uint32_t i = 0; counts && i < REGION_BUCKETS_PER_OCTAVE; i++) {
            uint64_t count =
                load_acquire(&counts[i]) + (row + i * sizeof *counts == in->pending_count);
            add_first_buckets(in, tally, &first_buckets, first + i);
            add_bucket(in, tally, first + i, count);
        }
    }
    add_first_buckets(in, tally, &first_buckets, HISTOGRAM_BUCKETS);
    return reader->result == READ_OK;
}

static uint64_t read_first_buckets(const struct thread_reader *in, uint32_t offset)
{
    const struct region_live_tally *record = !in->reader->is_saved && in->reader->version >= 3
                                                 ? reader_peek(in->reader, offset, sizeof *record)
                                                 : NULL;
    return record ? READ_FIELD(record, first_buckets) : 0;
}

static uint32_t read_tally(struct thread_reader *in, uint32_t offset)
{
    struct reader *reader = in->reader;
    uint32_t *index = index_map_slot(&in->tallies, offset);
    if (index && *index != NO_INDEX)
        return *index;
    const struct region_tally *record = reader_visit(reader, offset, sizeof *record);
    struct profile_tally *tally = index && record ? ARRAY_ADD(in->thread->tallies) : NULL;
    if (!reader_has_memory(reader, tally))
        return NO_INDEX;
    tally->min_ticks = UINT64_MAX;
    tally->zone = reader_zone(reader, READ_FIELD(record, zone));
    if (tally->zone == NO_INDEX)
        reader_fail(reader, READ_DAMAGED);
    /* Counts first: the extremes were stored before them, so they cover every counted call. */
    if (!in->is_cleared &&
        read_histogram(in, READ_FIELD(record, octaves), read_first_buckets(in, offset), tally)) {
        tally->instant_calls = READ_FIELD(record, instant_calls);
        tally->unbucketed_calls = READ_FIELD(record, unbucketed_calls);
        tally->unfinished_calls = READ_FIELD(record, unfinished_calls);
        tally->min_ticks = READ_FIELD(record, min_ticks);
        tally->max_ticks = READ_FIELD(record, max_ticks);
        tally->max_reentries = READ_FIELD(record, max_reentries);
    }
    return *index = in->thread->tallies.count - 1;
}

static bool read_step(struct thread_reader *in, uint32_t offset)
{
    const struct region_step *record = REGION_AT(region_step, in->reader->base, offset);
    uint32_t index = in->thread->steps.count;
    struct profile_step step = {.offset = offset,
                                .flags = READ_FIELD(record, flags) & (STEP_REENTRY | STEP_OVERFLOW),
                                .zone = NO_INDEX,
                                .tally = NO_INDEX};
    uint32_t from = (uint32_t)(READ_FIELD(record, identity) >> 32);
    if (index == 0 && !reader_claim_root(in->reader, offset))
        return false;
    if (index > 0) {
        step.from = index_map_get(&in->steps, key_of_step(from));
        step.tally = read_tally(in, READ_FIELD(record, tally));
        step.zone = step.tally == NO_INDEX ? NO_INDEX : in->thread->tallies.at[step.tally].zone;
    }
    bool reenters_nothing = step.from == 0 && (step.flags & STEP_REENTRY);
    if (step.from == NO_INDEX || (index == 0) != (from == 0) || reenters_nothing)
        return reader_fail(in->reader, READ_DAMAGED);
    uint32_t *slot = index_map_slot(&in->steps, key_of_step(offset));
    uint64_t *figures = slot ? profile_add_step(in->thread, step) : NULL;
    if (!figures)
        return reader_fail(in->reader, READ_NO_MEMORY);
    const region_u64 *recorded[] = {&record->self_ticks, &record->calls, &record->bytes};
    for (uint32_t i = 0; !in->is_cleared && i < RECORDED_COLUMNS && i < in->thread->width; i++)
        figures[i] = load_acquire(recorded[i]);
    *slot = index;
    return in->reader->result == READ_OK;
}

/* The list runs from the newest step to the root, and a step refers only to older ones. */
static bool read_steps(struct thread_reader *in, uint32_t newest)
{
    ARRAY_OF(uint32_t) offsets = {NULL, 0, 0};
    struct list_walk walk = {0, 0};
    for (uint32_t offset = newest; offset != 0 || offsets.count == 0;) {
        const struct region_step *record = reader_follow(in->reader, &walk, offset, sizeof *record);
        if (!reader_has_memory(in->reader, record && ARRAY_APPEND(offsets, offset)))
            break;
        offset = READ_FIELD(record, next);
    }
    for (uint32_t i = offsets.count; i > 0 && in->reader->result == READ_OK; i--)
        read_step(in, offsets.at[i - 1]);
    free(offsets.at);
    return in->reader->result == READ_OK;
}

/* A running writer may change it meanwhile. The text is then a mix of two, but no worse. */
static uint32_t read_open_label(struct thread_reader *in, const struct region_open_zone *zone,
                                uint32_t flags)
{
    if (in->reader->version < 3 || !(flags & OPEN_LABEL))
        return 0;
    uint32_t offset = READ_FIELD(zone, label);
    const struct region_label *record =
        reader_peek(in->reader, offset, offsetof(struct region_label, text));
    if (!record)
        return 0;
    struct region_label label = {.value = READ_FIELD(record, value),
                                 .length = smaller_of(READ_FIELD(record, length), LABEL_TEXT_MAX)};
    if (!reader_visit(in->reader, offset, offsetof(struct region_label, text) + label.length))
        return 0;
    for (size_t i = 0; i < label.length; i++)
        ((char *)label.text)[i] = load_relaxed((const char *)record->text + i);
    uint32_t number = label_store_add(&in->thread->labels, &label, flags);
    return reader_has_memory(in->reader, number != NO_INDEX) ? number : 0;
}

/* Until finish_open_zones, they are innermost first and hold offsets and start times. */
static bool read_open_zones(struct thread_reader *in, const struct region_thread *owner)
{
    uint64_t last_ticks = READ_FIELD(owner, last_ticks);
    uint32_t size =
        in->reader->version < 3 ? REGION_OLD_OPEN_ZONE_SIZE : sizeof(struct region_open_zone);
    for (uint32_t offset = READ_FIELD(owner, top);; offset -= size) {
        const struct region_open_zone *record = reader_visit(in->reader, offset, size);
        uint64_t step_and_flags = record ? READ_FIELD(record, step_and_flags) : 0;
        uint32_t flags = (uint32_t)(step_and_flags >> 32);
        if (!record || (flags & OPEN_ROOT))
            return record != NULL;
        /* Zeros would otherwise pass for a stack as large as a sparse file. */
        if ((uint32_t)step_and_flags == 0)
            return reader_fail(in->reader, READ_DAMAGED);
        struct profile_open_zone zone = {
            flags & OPEN_UNSTAMPED ? last_ticks : READ_FIELD(record, start_ticks),
            (uint32_t)step_and_flags, read_open_label(in, record, flags), !(flags & OPEN_UNTIMED)};
        if (!ARRAY_APPEND(in->thread->open, zone))
            return reader_fail(in->reader, READ_NO_MEMORY);
    }
}

static bool finish_open_zones(struct thread_reader *in, uint64_t origin, uint64_t now)
{
    struct profile_open_zone *open = in->thread->open.at;
    uint32_t count = in->thread->open.count;
    for (uint32_t i = 0; i < count; i++) {
        open[i].step = index_map_get(&in->steps, key_of_step(open[i].step));
        open[i].open_ticks = ticks_since(now, in->is_cleared ? origin : open[i].open_ticks);
        if (open[i].step == NO_INDEX || open[i].step == 0)
            return reader_fail(in->reader, READ_DAMAGED);
    }
    ARRAY_REVERSE(in->thread->open, struct profile_open_zone);
    return true;
}

/* The depth of what is open is known even where a clear has erased the deepest. */
static bool count_open_depths(struct thread_reader *in)
{
    struct profile_thread *thread = in->thread;
    uint32_t *depths = calloc(thread->tallies.count + 1, sizeof *depths);
    for (uint32_t i = 0; depths && i < thread->open.count; i++) {
        uint32_t index = thread->steps.at[thread->open.at[i].step].tally;
        struct profile_tally *tally = &thread->tallies.at[index];
        tally->max_reentries = (uint32_t)larger_of(tally->max_reentries, depths[index]++);
    }
    free(depths);
    return reader_has_memory(in->reader, depths);
}

/* The tick clock's hot path counts no call that ends within a tick: those are all the rest. */
static void derive_instant_calls(struct profile_thread *thread)
{
    struct profile_tally *tallies = thread->tallies.at;
    for (uint32_t at = 0; at < thread->tallies.count; at++) {
        tallies[at].instant_calls =
            0 - tallies[at].unbucketed_calls - (uint64_t)tallies[at].unfinished_calls;
        for (uint32_t i = 0; i < tallies[at].bucket_count; i++)
            tallies[at].instant_calls -= thread->buckets.at[tallies[at].first_bucket + i].count;
    }
    for (uint32_t i = 1; i < thread->steps.count; i++)
        tallies[thread->steps.at[i].tally].instant_calls += step_figures(thread, i)[COLUMN_CALLS];
    for (uint32_t i = 0; i < thread->open.count; i++)
        tallies[thread->steps.at[thread->open.at[i].step].tally].instant_calls -=
            thread->open.at[i].is_in_calls;
    for (uint32_t at = 0; at < thread->tallies.count; at++)
        tallies[at].instant_calls = ticks_since(tallies[at].instant_calls, 0);
}

/* Time that no step holds yet belongs to the innermost zone. */
static void charge_remainder(struct profile_thread *thread, uint64_t span)
{
    uint32_t innermost = thread->open.count ? thread->open.at[thread->open.count - 1].step : 0;
    step_figures(thread, innermost)[COLUMN_TICKS] +=
        span - smaller_of(profile_thread_sum(thread, COLUMN_TICKS), span);
}

static void read_warnings(struct reader *reader, struct profile_process *process, uint32_t offset)
{
    for (struct list_walk walk = {0, 0}; offset != 0;) {
        const struct region_warning *record = reader_follow(reader, &walk, offset, sizeof *record);
        struct profile_warning *warning = record ? ARRAY_ADD(process->warnings) : NULL;
        if (!reader_has_memory(reader, warning))
            return;
        warning->offset = offset;
        warning->count = READ_FIELD(record, count);
        warning->code = READ_FIELD(record, code);
        warning->zone = reader_zone(reader, READ_FIELD(record, zone));
        warning->file = reader_text(reader, READ_FIELD(record, file));
        warning->line = READ_FIELD(record, line);
        offset = READ_FIELD(record, next);
    }
}

static uint32_t read_thread_name(struct reader *reader, const struct region_thread *record)
{
    char name[REGION_THREAD_NAME_SIZE];
    const char *shown = record->names[READ_FIELD(record, name_in_use) & 1];
    size_t length = 0;
    while (length < sizeof name - 1 && (name[length] = load_relaxed(&shown[length])) != '\0')
        length++;
    return profile_add_text(reader->profile, name, length);
}

static struct thread_time read_thread_time(const struct reader *reader,
                                           const struct region_thread *record,
                                           const struct profile_process *process,
                                           const struct profile_thread *thread)
{
    bool goes_on =
        !reader->is_saved && !thread->has_ended && process->facts.clock != CLOCK_KIND_CYCLES;
    if (process->facts.clock != CLOCK_KIND_CPU)
        return control_thread_time(&reader->control, record,
                                   goes_on ? &reader->recorded_now : NULL);
    struct thread_time time = control_thread_time(&reader->control, record, NULL);
    goes_on &= reader->is_running && !time.is_cleared && control_is_recording(&reader->control);
    uint64_t used_ns = goes_on && process->pid_here
                           ? reader->reading.thread_cpu_ns(process->pid_here, thread->tid)
                           : 0;
    return used_ns ? control_thread_time(&reader->control, record, &used_ns) : time;
}

static void read_left_out_time(struct thread_reader *in, const struct region_thread *record)
{
    uint32_t offset = (uint32_t)((const char *)record - in->reader->base);
    uint16_t leaves_out = READ_FIELD(record, leaves_out);
    in->thread->leaves_out =
        leaves_out && reader_peek(in->reader, offset, sizeof *record) ? leaves_out : 0;
    if (in->thread->leaves_out && !in->is_cleared)
        in->thread->left_out_ticks = ticks_since(READ_FIELD(record, left_out_ticks), 0);
}

bool read_thread(struct reader *reader, const struct region_thread *record)
{
    struct profile *profile = reader->profile;
    struct profile_process *process = &profile->processes.at[profile->processes.count - 1];
    struct thread_reader in = {.reader = reader, .thread = ARRAY_ADD(profile->threads)};
    struct profile_thread *thread = in.thread;
    if (!thread)
        return reader_fail(reader, READ_NO_MEMORY);
    process->thread_count++;
    thread->process = profile->processes.count - 1;
    thread->width = process->measures.count;
    thread->tid = READ_FIELD(record, tid);
    thread->thread_count = READ_FIELD(record, thread_count);
    thread->has_ended = READ_FIELD(record, state) != THREAD_RUNNING;
    thread->is_fiber = READ_FIELD(record, is_fiber) != 0;
    thread->name = read_thread_name(reader, record);
    if (thread->name == NO_INDEX)
        return reader_fail(reader, READ_NO_MEMORY);
    in.pending_count = READ_FIELD(record, pending_count);

    /* The writer stores the time, then the self time, then the stack. So read the stack early. */
    struct thread_time time = read_thread_time(reader, record, process, thread);
    uint64_t span = ticks_since(time.now, time.origin);
    in.is_cleared = time.is_cleared;
    read_left_out_time(&in, record);
    if (read_open_zones(&in, record) && read_steps(&in, READ_FIELD(record, first_step)) &&
        finish_open_zones(&in, time.origin, time.now) && count_open_depths(&in)) {
        if (process_is_recorded(process))
            charge_remainder(thread, span);
        else
            read_tables(reader, process, thread);
        profile_mark_used_steps(thread);
        if (!reader->is_saved && process->facts.clock == CLOCK_KIND_TICK)
            derive_instant_calls(thread);
        uint64_t shift =
            !reader->is_saved && clock_is_per_thread(process->facts.clock)
                ? 0 - time.origin
                : READ_FIELD(record, base_ticks) - reader->control.state.cleared_recorded;
        thread->end_ticks = ticks_since(time.now + shift, 0);
        read_timelines_of_thread(reader, (uint32_t)((const char *)record - reader->base), &in.steps,
                                 shift);
        if (!in.is_cleared)
            read_warnings(reader, process, READ_FIELD(record, first_warning));
        if (!reader->is_saved && process->facts.clock == CLOCK_KIND_CYCLES)
            process->elapsed_ticks += span;
        /* A clock that stepped back has run for longer than its ends are apart. */
        if (!reader->is_saved && !clock_is_per_thread(process->facts.clock))
            process->elapsed_ticks = larger_of(process->elapsed_ticks, span);
    }
    index_map_free(&in.steps);
    index_map_free(&in.tallies);
    return reader->result == READ_OK;
}
