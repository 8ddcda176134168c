/* What a trace is made of: entries, in streams. docs/format.md has their bytes. */
#ifndef LAPSE_TRACE_ENTRY_H
#define LAPSE_TRACE_ENTRY_H

#include "profile/profile.h"

enum stream_kind { STREAM_CALLS, STREAM_MESSAGES, STREAM_COUNTERS, STREAM_FRAMES, STREAM_KINDS };

/* Names a stream for as long as the run lasts. */
struct stream_name {
    uint64_t process; /* its facts.identity, which must not change or be another's */
    uint32_t thread;  /* its place in its process; for frames, 0 or one more than their set's */
    uint32_t kind;
};

/* Tells it from the others of its process. */
static inline uint64_t stream_key(struct stream_name name)
{
    return (uint64_t)name.thread << 8 | name.kind;
}

/* A call, a wait, a frame, a message or a counter's value. Times are in its process's ticks. */
struct entry {
    uint64_t start;
    uint64_t end;
    /* A call's step, as an index into its thread's. For a counter, the `offset` that it has. */
    uint32_t step;
    uint32_t depth; /* 0 for an outermost call */
    /*
     * The thread was off its CPU. A wait is an entry of its own: it lies one level deeper than the
     * innermost call, has that call's step, and may have its cause as its label's text.
     */
    bool is_wait;
    /* The rest is filled in by the trace. */
    bool is_open;
    bool has_labels; /* in a sum: some of its calls have one */
    uint32_t label;  /* in its list's store */
    uint64_t count;  /* above 1 where entries have been merged */
    uint64_t ticks;  /* the sum of their lengths */
};

/* Zero is an empty one. */
struct entry_list {
    ARRAY_OF(struct entry) entries;
    label_store labels;
};

/* `label` may be NULL, and is copied. Returns whether there was memory. */
bool entry_list_add(struct entry_list *list, struct entry entry, const struct profile_label *label);
void entry_list_empty(struct entry_list *list);
void entry_list_free(struct entry_list *list);

static inline const struct profile_label *entry_label(const struct entry_list *list,
                                                      const struct entry *entry)
{
    return label_in(&list->labels, entry->label);
}

#endif
