#include "view/counters.h"

static void widen_counter(struct counter_values *values, struct counter_values other)
{
    values->min = other.min < values->min ? other.min : values->min;
    values->max = other.max > values->max ? other.max : values->max;
}

bool counters_of_profile(counter_list *counters, const struct profile *profile)
{
    struct index_map by_name = {NULL, 0, 0};
    bool succeeded = true;
    counters->count = 0;
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; succeeded && i < process->counters.count; i++) {
            struct profile_counter own = process->counters.at[i];
            uint32_t *index = index_map_slot(&by_name, own.name);
            succeeded = ARRAY_APPEND_IF_NEW(*counters, index, own);
            if (!succeeded)
                break;
            counters->at[*index].values.last = own.values.last;
            widen_counter(&counters->at[*index].values, own.values);
        }
    }
    index_map_free(&by_name);
    return succeeded;
}

bool counters_of_frame(counter_list *counters, const struct profile_process *process,
                       const struct frame *frame, bool *knows_all)
{
    struct frame_entry entry;
    /* A frame has the newest counter first, and the process has it last. */
    uint32_t unmatched = process->counters.count;
    counters->count = 0;
    for (struct frame_decoder decoder = frame_entries(frame); decode_entry(&decoder, &entry);) {
        uint32_t at = unmatched;
        while (entry.is_counter && at > 0 && process->counters.at[at - 1].offset != entry.record)
            at--;
        *knows_all &= !entry.is_counter || at > 0;
        if (!entry.is_counter || at == 0)
            continue;
        unmatched = at - 1;
        struct profile_counter counter = {entry.values, process->counters.at[unmatched].name,
                                          entry.record};
        if (!ARRAY_APPEND(*counters, counter))
            return false;
    }
    ARRAY_REVERSE(*counters, struct profile_counter);
    return true;
}

void counters_widen_to_run(counter_list *counters, const struct profile_process *process)
{
    for (uint32_t i = 0, at = 0; i < counters->count; i++) {
        while (process->counters.at[at].offset != counters->at[i].offset)
            at++;
        widen_counter(&counters->at[i].values, process->counters.at[at].values);
    }
}
