#include "trace/state.h"

#include "profile/read.h"
#include "profile/write.h"
#include "trace/columns.h"

#include <errno.h>

/* Saving leaves out the steps that are not used, and entries name steps by their places. */
static bool copy_with_every_step(struct profile_thread *copy, const struct profile_thread *thread)
{
    *copy = *thread;
    copy->process = 0;
    copy->steps.at = calloc(thread->steps.count, sizeof *thread->steps.at);
    for (uint32_t i = 0; copy->steps.at && i < thread->steps.count; i++) {
        copy->steps.at[i] = thread->steps.at[i];
        copy->steps.at[i].is_used = true;
    }
    return copy->steps.at != NULL;
}

/* The threads' latest calls are left out, as the streams have them. */
static int encode_process(const struct profile *profile, const struct profile_process *process,
                          void **bytes, size_t *size)
{
    struct profile_process copy = *process;
    struct profile alone = {.processes = {&copy, 1, 1}};
    alone.zones = profile->zones;
    alone.texts = profile->texts;
    copy.first_thread = 0;
    memset(&copy.timelines, 0, sizeof copy.timelines);
    bool has_memory = ARRAY_FILL(alone.threads, process->thread_count);
    for (uint32_t i = 0; has_memory && i < process->thread_count; i++)
        has_memory = copy_with_every_step(&alone.threads.at[i],
                                          &profile->threads.at[process->first_thread + i]);
    for (uint32_t i = 0; has_memory && i < process->timelines.count; i++)
        has_memory = !process->timelines.at[i].is_slow_call ||
                     ARRAY_APPEND(copy.timelines, process->timelines.at[i]);
    int cause = has_memory ? profile_encode(&alone, 0, 1, bytes, size) : ENOMEM;
    for (uint32_t i = 0; i < alone.threads.count; i++)
        free(alone.threads.at[i].steps.at);
    free(alone.threads.at);
    free(copy.timelines.at);
    return cause;
}

static uint8_t *encode_notes(uint8_t *out, const struct profile_process *process,
                             const struct state_notes *notes)
{
    out = encode_number(encode_number(out, notes->clears), notes->whole_size);
    out = encode_number(out, notes->shifts.count);
    for (uint32_t i = 0; i < notes->shifts.count; i++) {
        const struct stream_shift *shift = &notes->shifts.at[i];
        out = encode_number(encode_number(out, shift->stream.thread), shift->stream.kind);
        out = encode_number(out, shift->ticks);
    }
    for (uint32_t i = 0; i < process->counters.count; i++)
        out = encode_number(out, process->counters.at[i].offset);
    for (uint32_t i = 0; i < notes->open.count; i++) {
        const struct entry *entry = &notes->open.at[i].entry;
        out = encode_number(out, notes->open.at[i].thread);
        out = encode_number(out, (uint64_t)entry->step * 2 + entry->is_wait);
        out = encode_number(encode_number(out, entry->start), entry->end - entry->start);
    }
    return out;
}

int state_pack(const struct profile *profile, uint32_t process, const struct state_notes *notes,
               ZSTD_CCtx *compressor, byte_list *to)
{
    const struct profile_process *own = &profile->processes.at[process];
    uint8_t *numbers = calloc(3 + 3 * (size_t)notes->shifts.count + own->counters.count +
                                  4 * (size_t)notes->open.count,
                              LONGEST_NUMBER);
    void *region = NULL;
    size_t size = 0;
    int cause = numbers ? encode_process(profile, own, &region, &size) : ENOMEM;
    if (cause == 0) {
        const struct bytes parts[] = {
            {region, size}, {numbers, (size_t)(encode_notes(numbers, own, notes) - numbers)}};
        cause = compress_parts(compressor, parts, COUNT_OF(parts), to) ? 0 : ENOMEM;
    }
    free(region);
    free(numbers);
    return cause;
}

static enum read_result decode_open_entries(struct frame_decoder in, const struct profile *profile,
                                            const struct profile_process *process,
                                            struct state_notes *notes)
{
    for (notes->open.count = 0; in.at && in.at != in.end;) {
        uint64_t thread = decode_number(&in);
        uint64_t step_and_kind = decode_number(&in);
        struct entry entry = {decode_number(&in), .step = (uint32_t)(step_and_kind / 2),
                              .is_wait = step_and_kind % 2, .is_open = true, .count = 1};
        entry.ticks = decode_number(&in);
        if (thread >= process->thread_count || entry.step == 0 ||
            entry.step >= profile->threads.at[process->first_thread + thread].steps.count ||
            __builtin_add_overflow(entry.start, entry.ticks, &entry.end))
            return READ_DAMAGED;
        if (!ARRAY_APPEND(notes->open, (struct open_entry){(uint32_t)thread, entry}))
            return READ_NO_MEMORY;
    }
    return in.at ? READ_OK : READ_DAMAGED;
}

static enum read_result decode_notes(struct frame_decoder in, const struct profile *profile,
                                     const struct profile_process *process,
                                     struct state_notes *notes, struct index_map *counters)
{
    notes->clears = decode_number(&in);
    notes->whole_size = decode_number(&in);
    notes->shifts.count = 0;
    for (uint64_t left = decode_number(&in); left > 0 && in.at; left--) {
        struct stream_shift shift = {.stream.process = process->facts.identity};
        shift.stream.thread = (uint32_t)decode_number(&in);
        shift.stream.kind = (uint32_t)decode_number(&in);
        shift.ticks = decode_number(&in);
        if (!ARRAY_APPEND(notes->shifts, shift))
            return READ_NO_MEMORY;
    }
    index_map_free(counters);
    for (uint32_t i = 0; i < process->counters.count; i++) {
        uint32_t *place = index_map_slot(counters, decode_number(&in));
        if (!place)
            return READ_NO_MEMORY;
        *place = i;
    }
    return decode_open_entries(in, profile, process, notes);
}

enum read_result state_read(struct bytes content, const struct reading *reading,
                            struct profile *profile, struct state_notes *notes,
                            struct index_map *counters)
{
    const struct region_header *header = content.at;
    const uint8_t *bytes = content.at;
    uint32_t before = profile->processes.count;
    enum read_result result = profile_check_header(content.at, content.size);
    if (result != READ_OK || header->live != 0)
        return result == READ_NEWER ? result : READ_DAMAGED;
    result = profile_read(profile, content.at, header->size, reading);
    if (result == READ_OK)
        result = decode_notes((struct frame_decoder){bytes + header->size, bytes + content.size, 0},
                              profile, &profile->processes.at[before], notes, counters);
    if (result != READ_OK)
        profile_keep_processes(profile, before);
    return result;
}

void state_notes_free(struct state_notes *notes)
{
    free(notes->shifts.at);
    free(notes->open.at);
}
