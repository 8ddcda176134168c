#include "analysis/slow_call.h"

#include <stdlib.h>

/* Each call follows those inside it, which wait on a stack until it comes. */
static bool add_spans(struct summary *summary, const struct profile_process *process,
                      const struct profile_timeline *call, const struct step_place *places)
{
    ARRAY_OF(struct span) waiting = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < call->spans.count; i++) {
        const struct span *span = &call->spans.at[i];
        uint64_t self = profile_ticks_to_ns(process, span->ticks);
        for (; waiting.count > 0 && waiting.at[waiting.count - 1].depth > span->depth;)
            self =
                ticks_since(self, profile_ticks_to_ns(process, waiting.at[--waiting.count].ticks));
        summary_add(summary, places[span->step], (struct figures){.calls = 1, .self = self});
        succeeded = ARRAY_APPEND(waiting, *span);
    }
    free(waiting.at);
    return succeeded;
}

bool slow_call_summarise(struct summary *summary, const struct profile *profile,
                         const struct profile_process *process, const struct profile_timeline *call)
{
    const struct profile_thread *thread =
        &profile->threads.at[process->first_thread + call->thread];
    struct step_place *places =
        summary_start(summary, profile) ? summary_place_steps(summary, thread) : NULL;
    bool succeeded = places && summary_link(summary) && add_spans(summary, process, call, places);
    free(places);
    if (!succeeded)
        return false;
    summary_add_up(summary);
    summary->is_of_frames = true;
    summary->own_cost = NO_FIGURE;
    summary->whole = summary->elapsed = summary->nodes.at[0].figures.total;
    /* The tick clock keeps only the calls that last across a tick. */
    summary->has_calls &= !call->is_cut && process->facts.clock != CLOCK_KIND_TICK;
    return true;
}
