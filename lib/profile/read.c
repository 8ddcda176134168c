/* Reads a file's regions, and each one's header: who the process is, its clock and its end. */
#include "profile/read.h"

#include "profile/measure.h"
#include "profile/rate.h"
#include "profile/reader.h"
#include "region/checksum.h"
#include "region/moments.h"

#include <stdlib.h>
#include <string.h>

/* `lapse run` notes its ticker's state in each region several times within this. */
#define LONGEST_TICKER_SILENCE_NS UINT64_C(1000000000)

enum read_result profile_check_header(const void *bytes, size_t size)
{
    const struct region_header *header = bytes;
    if (size == 0)
        return READ_EMPTY;
    if (memcmp(bytes, REGION_MAGIC, (size_t)smaller_of(size, sizeof header->magic)) != 0)
        return READ_FOREIGN;
    if (size >= offsetof(struct region_header, header_size) && header->version > REGION_VERSION)
        return READ_NEWER;
    if (size < REGION_LEAST_HEADER_SIZE)
        return READ_TRUNCATED;
    bool is_live = header->live != 0;
    uint32_t used = READ_FIELD(header, used);
    bool header_fits_version = header->version < 3 ? header->header_size == REGION_LEAST_HEADER_SIZE
                                                   : region_header_is_whole(header);
    if (header->version == 0 || !header_fits_version || header->header_size > used ||
        used > header->size || header->facts.clock >= CLOCK_KINDS ||
        (is_live ? header->live != REGION_LIVE_OFFSET ||
                       used < REGION_LIVE_OFFSET + sizeof(struct region_live)
                 : header->size % 8 != 0))
        return READ_DAMAGED;
    return size < (is_live ? used : header->size) ? READ_TRUNCATED : READ_OK;
}

static bool has_whole_header(const char *base, uint32_t size)
{
    const struct region_header *header = REGION_AT(region_header, base, 0);
    return size >= sizeof *header && region_header_is_whole(header);
}

/* A live region has none. One that seems live but has one is a saved one, damaged. */
static bool fails_checksum(const char *base, uint32_t size)
{
    const struct region_header *header = REGION_AT(region_header, base, 0);
    return has_whole_header(base, size) && (header->live == 0 || header->checksum != 0) &&
           header->checksum != region_checksum(header, size);
}

typedef ARRAY_OF(const struct region_thread *) thread_records;

static void list_threads(struct reader *reader, uint32_t offset, thread_records *records)
{
    for (struct list_walk walk = {0, 0}; offset != 0;) {
        if (reader->profile->threads.count + records->count >= PROFILE_MOST_THREADS)
            reader_fail(reader, READ_TOO_MANY_THREADS);
        const struct region_thread *record =
            reader_follow(reader, &walk, offset, REGION_LEAST_THREAD_SIZE);
        if (!reader_has_memory(reader, record && ARRAY_APPEND(*records, record)))
            return;
        offset = READ_FIELD(record, next);
    }
}

/* Works out the rate, and the moment that open zones count up to: the latest that is known. */
static void read_live_times(struct reader *reader, const struct reading *reading,
                            const thread_records *threads, struct profile_process *process)
{
    const struct region_header *header = REGION_AT(region_header, reader->base, 0);
    const struct region_live *live = REGION_AT(region_live, reader->base, REGION_LIVE_OFFSET);
    const struct region_control *control = &reader->control.state;
    struct region_moment moments[MOST_MOMENTS] = {header->start};
    size_t count = 1;
    for (size_t i = 0; i < REGION_MOMENTS; i++)
        count += moment_read(&live->moments[i], &moments[count]);
    moments[count] = reading->now;
    count += reader->is_running ? reading->knows_now : moment_read(&header->end, &moments[count]);
    struct clock_rate rate = rate_derive(moments, count, process->facts.clock);
    if (process->facts.ticks_per_second == 0 && process->facts.clock != CLOCK_KIND_CYCLES) {
        process->facts.ticks_per_second = rate.ticks_per_second;
        process->rate_spread_ppm = rate.spread_ppm;
    }

    uint64_t silent_ns = ticks_since(moments[count - 1].os_ns, process->ticker.last_ns);
    if (process->ticker.last_ns != 0 && silent_ns > LONGEST_TICKER_SILENCE_NS)
        process->ticker.silent_ns = silent_ns;

    uint64_t now =
        control->changed_ticks + ticks_since(moments[count - 1].ticks, control->changed_ticks);
    uint64_t recorded = control_recorded(&reader->control, now);
    reader->recorded_now = recorded;
    for (uint32_t i = 0; i < threads->count && !clock_is_per_thread(process->facts.clock); i++)
        reader->recorded_now += ticks_since(READ_FIELD(threads->at[i], base_ticks) +
                                                READ_FIELD(threads->at[i], last_ticks),
                                            reader->recorded_now);
    process->elapsed_ticks =
        ticks_since(now + (reader->recorded_now - recorded), control->cleared_ticks);
    process->recorded_ticks = ticks_since(reader->recorded_now, control->cleared_recorded);
    /* No count of cycles spans the process, so each thread adds its own. */
    if (process->facts.clock == CLOCK_KIND_CYCLES)
        process->elapsed_ticks = 0;
    else if (process->facts.unit[0])
        process->recorded_ticks = ticks_since(
            larger_of(moments[count - 1].os_ns, reader->is_running ? reading->now.os_ns : 0),
            control->cleared_os_ns);
    process->facts.start_wall_ns += control->cleared_os_ns - header->start.os_ns;
    process->is_paused = !control_is_recording(&reader->control);
}

static void read_process_warnings(struct reader *reader, struct profile_process *process,
                                  uint64_t frames_lost)
{
    const struct region_header *header = REGION_AT(region_header, reader->base, 0);
    for (uint32_t code = 0; code < COUNT_OF(header->warnings); code++) {
        uint64_t count =
            READ_FIELD(header, warnings[code]) + (code == WARNING_FRAME_DROPPED ? frames_lost : 0);
        struct profile_warning warning = {count, code, NO_INDEX, NO_INDEX, 0, 0};
        if (count > 0 && !ARRAY_APPEND(process->warnings, warning))
            reader_fail(reader, READ_NO_MEMORY);
    }
}

static void read_process(struct reader *reader, const struct reading *reading)
{
    const struct region_header *header = REGION_AT(region_header, reader->base, 0);
    struct profile *profile = reader->profile;
    struct profile_process *process = ARRAY_ADD(profile->processes);
    if (!reader_has_memory(reader, process))
        return;
    process->facts = header->facts;
    process->facts.host[sizeof process->facts.host - 1] = '\0';
    measure_clean_word(process->facts.unit, sizeof process->facts.unit);
    process->first_thread = profile->threads.count;
    process->has_timeline =
        reader->is_saved ? header->has_timeline != 0
                         : READ_FIELD(REGION_AT(region_live, reader->base, REGION_LIVE_OFFSET),
                                      timeline_size) != 0;
    process->command =
        header->command ? reader_text(reader, header->command) : profile_add_text(profile, "", 0);
    process->end_signal = READ_FIELD(header, end_signal);
    process->state = READ_FIELD(header, state);
    if (has_whole_header(reader->base, reader->size)) {
        process->has_exit_code = READ_FIELD(header, has_exit_code) != 0;
        process->has_saved_itself = READ_FIELD(header, has_saved_itself) != 0;
        process->exit_code = READ_FIELD(header, exit_code);
        process->usual_column = READ_FIELD(header, usual_column);
    }
    if (process->state >= PROCESS_STATES || process->facts.clock >= CLOCK_KINDS ||
        process->usual_column >= RECORDED_COLUMNS || process->command == NO_INDEX)
        reader_fail(reader, READ_DAMAGED);
    if (process->state == PROCESS_RUNNING && !reader->is_saved && !reading->is_running)
        process->state = PROCESS_UNKNOWN;
    reader->is_running = process->state == PROCESS_RUNNING && !reader->is_saved;
    process->pid_here = reader->is_running ? reading->pid_here : 0;
    process->ticker = region_ticker_copy(&header->ticker);
    /* Frames first, so that every step and counter in them is among those read next. */
    read_process_warnings(reader, process,
                          read_history(reader, &process->history) +
                              read_frame_sets(reader, process));
    read_launch(reader, process);
    read_counters(reader, process);
    read_findings(reader, process);
    read_measures(reader, process);
    if (reading->keeps_timelines)
        read_timelines(reader);

    thread_records threads = {NULL, 0, 0};
    list_threads(reader, READ_FIELD(header, first_thread), &threads);
    if (reader->is_saved) {
        process->elapsed_ticks = header->end.ticks;
        process->rate_spread_ppm = header->rate_spread_ppm;
        process->is_paused = header->paused != 0;
    } else {
        read_live_times(reader, reading, &threads, process);
    }
    if (reading->keeps_timelines)
        read_timeline_gaps(reader, process);
    for (uint32_t i = threads.count; i > 0 && reader->result == READ_OK; i--)
        read_thread(reader, threads.at[i - 1]);
    free(threads.at);
    read_timelines_finish(reader);
}

static enum read_result read_region(struct profile *profile, const char *base, uint32_t size,
                                    const struct reading *reading)
{
    enum { ATTEMPTS = 4 };
    const struct region_live *live = REGION_AT(region_live, base, REGION_LIVE_OFFSET);
    bool is_saved = REGION_AT(region_header, base, 0)->live == 0;
    uint32_t processes_before = profile->processes.count;
    if (!is_saved && size < REGION_LIVE_OFFSET + sizeof *live)
        return READ_DAMAGED;
    if (fails_checksum(base, size))
        return READ_ALTERED;
    uint64_t regions_after = READ_FIELD(REGION_AT(region_header, base, 0), regions_after);
    if (processes_before + regions_after >= PROFILE_MOST_PROCESSES)
        return READ_TOO_MANY_PROCESSES;
    for (int attempt = 1;; attempt++) {
        struct reader reader = {.profile = profile,
                                .base = base,
                                .size = size,
                                .budget = size,
                                .version = READ_FIELD(REGION_AT(region_header, base, 0), version),
                                .is_saved = is_saved,
                                .reading = *reading};
        if (!is_saved)
            reader.control = control_read(live);
        read_process(&reader, reading);
        index_map_free(&reader.known);
        /* A clear in the middle would mix figures from before and after it. */
        if (is_saved || attempt == ATTEMPTS ||
            control_read(live).state.clears == reader.control.state.clears)
            return reader.result;
        profile_keep_processes(profile, processes_before);
    }
}

enum read_result profile_read(struct profile *profile, const void *bytes, size_t size,
                              const struct reading *reading)
{
    uint32_t processes_before = profile->processes.count;
    const char *base = bytes;
    enum read_result result = profile_check_header(base, size);
    while (result == READ_OK) {
        const struct region_header *header = REGION_AT(region_header, base, 0);
        uint32_t own_size = (uint32_t)smaller_of(size, READ_FIELD(header, size));
        result = own_size < REGION_LEAST_HEADER_SIZE
                     ? READ_DAMAGED
                     : read_region(profile, base, own_size, reading);
        base += own_size;
        size -= own_size;
        if (result != READ_OK || (size == 0 && header->regions_after == 0))
            break;
        result = own_size % 8 != 0 ? READ_DAMAGED : profile_check_header(base, size);
        result = result == READ_EMPTY     ? READ_TRUNCATED
                 : result == READ_FOREIGN ? READ_DAMAGED
                                          : result;
    }
    if (result != READ_OK)
        profile_keep_processes(profile, processes_before);
    return result;
}

enum read_result profile_read_new_frames(struct history *history, const void *bytes, size_t size)
{
    uint32_t own_size = (uint32_t)smaller_of(size, REGION_MAX_SIZE);
    struct reader reader = {.base = bytes, .size = own_size, .budget = own_size};
    if (size < REGION_LIVE_OFFSET + sizeof(struct region_live))
        return READ_TRUNCATED;
    reader.control = control_read(REGION_AT(region_live, bytes, REGION_LIVE_OFFSET));
    read_history(&reader, history);
    return reader.result;
}
