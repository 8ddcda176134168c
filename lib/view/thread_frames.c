#include "view/thread_frames.h"

#include <stdlib.h>

/* For each frame in which the thread has steps: the frame's index, those entries, and an end. */
struct thread_share {
    ARRAY_OF(uint8_t) bytes;
    uint32_t frames_seen;
    uint32_t previous;
};

static bool deal_entry(struct thread_share *share, uint32_t frame, const struct frame_entry *entry)
{
    uint32_t used = share->bytes.count;
    if (!ARRAY_FILL(share->bytes, used + 2 * FRAME_ENTRY_MAX_SIZE))
        return false;
    uint8_t *out = share->bytes.at + used;
    if (share->frames_seen > frame) {
        out--; /* over the end that followed the last entry */
    } else {
        out = encode_number(out, frame);
        share->frames_seen = frame + 1;
        share->previous = 0;
    }
    out = encode_step(out, &share->previous, entry->record, entry->calls, entry->self_ticks);
    share->bytes.count = (uint32_t)(encode_frame_end(out, 0) - share->bytes.at);
    return true;
}

static bool find_owners_of_steps(struct index_map *owners, const struct profile_thread *threads,
                                 uint32_t count)
{
    for (uint32_t owner = 0; owner < count; owner++) {
        for (uint32_t i = threads[owner].leaves_out ? 0 : 1; i < threads[owner].steps.count; i++) {
            uint32_t *slot = index_map_slot(owners, threads[owner].steps.at[i].offset);
            if (!slot)
                return false;
            *slot = owner;
        }
    }
    return true;
}

bool thread_frames_deal(struct thread_frames *frames, const struct profile *profile,
                        uint32_t process)
{
    const struct profile_process *own = &profile->processes.at[process];
    const struct history *history = &own->history;
    struct index_map owners = {NULL, 0, 0};
    struct frame_entry entry;
    *frames =
        (struct thread_frames){.process = own,
                               .shares = calloc(own->thread_count + 1, sizeof *frames->shares),
                               .chosen.count = history->count};
    bool succeeded =
        frames->shares && ARRAY_FILL(frames->chosen.frames, history->frames.count) &&
        (own->thread_count == 0 ||
         find_owners_of_steps(&owners, &profile->threads.at[own->first_thread], own->thread_count));
    for (uint32_t i = 0; i < history->frames.count; i++) {
        struct frame_decoder decoder = frame_entries(&history->frames.at[i]);
        while (succeeded && decode_entry(&decoder, &entry)) {
            uint32_t owner = entry.is_counter ? NO_INDEX : index_map_get(&owners, entry.record);
            succeeded = owner == NO_INDEX || deal_entry(&frames->shares[owner], i, &entry);
        }
    }
    index_map_free(&owners);
    return succeeded;
}

const struct history *thread_frames_choose(struct thread_frames *frames, uint32_t thread)
{
    static uint8_t no_entries[] = {ENTRY_END};
    const struct profile_process *process = frames->process;
    struct frame *chosen = frames->chosen.frames.at;
    struct frame_entry entry;
    for (uint32_t i = 0; i < frames->chosen.frames.count; i++)
        chosen[i] = (struct frame){process->history.frames.at[i].ticks, 0, no_entries, 1};
    if (thread - process->first_thread >= process->thread_count)
        return &frames->chosen;
    const struct thread_share *share = &frames->shares[thread - process->first_thread];
    uint8_t *bytes = share->bytes.at;
    for (size_t at = 0; at < share->bytes.count;) {
        struct frame_decoder decoder = {bytes + at, bytes + share->bytes.count, 0};
        struct frame *frame = &chosen[decode_number(&decoder)];
        frame->entries = bytes + (decoder.at - bytes);
        while (decode_entry(&decoder, &entry))
            continue;
        frame->size = (size_t)(decoder.at - frame->entries);
        at = (size_t)(decoder.at - bytes);
    }
    return &frames->chosen;
}

void thread_frames_free(struct thread_frames *frames)
{
    for (uint32_t i = 0; frames->shares && i < frames->process->thread_count; i++)
        free(frames->shares[i].bytes.at);
    free(frames->shares);
    free(frames->chosen.frames.at);
}
