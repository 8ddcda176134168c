/*
 * A child of clone(CLONE_VM) runs beside its parent thread with the same thread-local variables, so
 * it finds the same recorder. While it lives, the recorder stays off the hot path, and the general
 * path asks the system who is calling and turns the child away.
 */
#ifndef LAPSE_RECORD_PROCESS_CLONES_H
#define LAPSE_RECORD_PROCESS_CLONES_H

#include "record/state/recorder.h"

static inline bool clones_are_running(const struct recorder *recorder)
{
    uint32_t any = load_relaxed(&recorder->clones.has_unwatched);
    for (size_t i = 0; i < COUNT_OF(recorder->clones.running); i++)
        any |= load_relaxed(&recorder->clones.running[i]);
    return any != 0;
}

static inline bool clones_include_caller(const struct recorder *recorder)
{
    return clones_are_running(recorder) && os_tid() != load_relaxed(&recorder->os_thread.tid);
}

/*
 * Call it before the child starts. Returns a word to clear when the child has ended, or NULL: then,
 * as without `end_is_seen`, the child counts as running for as long as the thread does.
 */
static inline uint32_t *clones_add(struct recorder *recorder, bool end_is_seen)
{
    uint32_t *word = NULL;
    for (size_t i = 0; end_is_seen && !word && i < COUNT_OF(recorder->clones.running); i++)
        if (compare_and_swap(&recorder->clones.running[i], &(uint32_t){0}, 1))
            word = &recorder->clones.running[i];
    if (!word)
        store_relaxed(&recorder->clones.has_unwatched, true);
    if (!clones_include_caller(recorder))
        recorder_forbid_hot_path(recorder);
    return word;
}

/* For a forked child, whose memory no clone shares. */
static inline void clones_forget(struct recorder *recorder)
{
    recorder->clones.has_unwatched = false;
    for (size_t i = 0; i < COUNT_OF(recorder->clones.running); i++)
        recorder->clones.running[i] = 0;
}

#endif
