#include "formats/chrome_marks.h"

#include "analysis/timeline.h"
#include "trace/query.h"

#include <math.h>

struct written_counter {
    char *name;
    bool has_changes;
    uint64_t first_time, last_time; /* of those */
    double last_value;
};

static void write_message(void *context, const struct trace_item *message)
{
    struct chrome *chrome = context;
    struct text text = label_text(message->label);
    char *name = label_of_text(text.bytes ? text : text_of_string(""), chrome_print_label);
    chrome->json.failed |= !name;
    chrome_open_event(chrome, "i", "message", name, message->start, NULL);
    json_text(&chrome->json, "text", text);
    chrome_close_event(chrome);
    free(name);
}

static void write_kept_messages(struct chrome *chrome, const struct profile_thread *thread)
{
    const struct profile_process *process = &chrome->profile->processes.at[thread->process];
    if (thread->messages.count > 0)
        chrome_go_to_thread(chrome, thread);
    for (uint32_t i = 0; i < thread->messages.count; i++) {
        const struct profile_message *message = &thread->messages.at[i];
        write_message(chrome, &(struct trace_item){
                                  timeline_time(chrome->first_start, process, message->ticks),
                                  .label = label_in(&thread->labels, message->label)});
    }
}

static void write_value(struct chrome *chrome, uint32_t counter, double value, uint64_t at)
{
    /* JSON has no other numbers. */
    if (!isfinite(value))
        return;
    chrome_open_event(chrome, "C", "counter", chrome->counters.at[counter].name, at, NULL);
    json_real(&chrome->json, "value", value);
    chrome_close_event(chrome);
}

static void write_change(void *context, const struct trace_item *change)
{
    struct chrome *chrome = context;
    struct written_counter *counter = &chrome->counters.at[change->step];
    counter->has_changes = true;
    counter->first_time = smaller_of(counter->first_time, change->start);
    if (change->start >= counter->last_time) {
        counter->last_time = change->start;
        counter->last_value = change->value;
    }
    write_value(chrome, change->step, change->value, change->start);
}

static void write_kept_changes(struct chrome *chrome, const struct profile_process *process)
{
    for (uint32_t i = 0; i < process->counter_changes.count; i++) {
        const struct counter_change *change = &process->counter_changes.at[i];
        write_change(
            chrome, &(struct trace_item){timeline_time(chrome->first_start, process, change->ticks),
                                         .step = change->counter, .value = change->values.last});
    }
}

/*
 * For the time before a counter's changes are known. A value is drawn from its time onward, so a
 * frame's goes at the frame's start.
 */
static void write_values_of_frame(struct chrome *chrome, const struct profile_process *process,
                                  const struct frame *frame, uint64_t start, uint64_t end)
{
    counter_list counters = {NULL, 0, 0};
    bool knows_all = true;
    chrome->json.failed |= !counters_of_frame(&counters, process, frame, &knows_all);
    for (uint32_t i = 0, at = 0; i < counters.count; i++) {
        while (process->counters.at[at].offset != counters.at[i].offset)
            at++;
        if (end < chrome->counters.at[at].first_time)
            write_value(chrome, at, counters.at[i].values.last, start);
    }
    free(counters.at);
}

/* Returns a string to free, or NULL. `set` is NULL for the frames that have no name. */
static char *name_of_frames(const struct chrome *chrome, const struct profile_frame_set *set)
{
    char *name = set ? safe_text(chrome->profile->texts.at[set->name], KEEP_NO_CONTROLS) : NULL;
    char *title = !set ? strdup("(frames)") : name ? text_format("(frames: %s)", name) : NULL;
    free(name);
    return title;
}

static void write_frame(struct chrome *chrome, uint64_t start, uint64_t end, uint64_t ago)
{
    chrome_open_slice(chrome, "frame", "(frame)", start, end);
    json_number(&chrome->json, "frames ago", ago);
    chrome_close_event(chrome);
}

static void write_kept_frames(struct chrome *chrome, const struct profile_process *process,
                              const struct profile_frame_set *set)
{
    const struct history *history = set ? &set->history : &process->history;
    uint64_t ticks = history_start_of_last(history, history->frames.count);
    if (history->frames.count > 0)
        chrome_begin_track(chrome, NULL, name_of_frames(chrome, set));
    for (uint32_t ago = history->frames.count; ago-- > 0;) {
        const struct frame *frame = history_frame_ago(history, ago);
        uint64_t start = timeline_time(chrome->first_start, process, ticks += frame->pause_ticks);
        uint64_t end = timeline_time(chrome->first_start, process, ticks += frame->ticks);
        write_frame(chrome, start, end, ago);
        if (!set)
            write_values_of_frame(chrome, process, frame, start, end);
    }
}

static void write_kept_marks(struct chrome *chrome, const struct profile_process *process)
{
    write_kept_changes(chrome, process);
    for (uint32_t i = 0; i < process->thread_count; i++)
        write_kept_messages(chrome, &chrome->profile->threads.at[process->first_thread + i]);
    write_kept_frames(chrome, process, NULL);
    for (uint32_t i = 0; i < process->frame_sets.count; i++)
        write_kept_frames(chrome, process, &process->frame_sets.at[i]);
}

struct frame_writer {
    struct chrome *chrome;
    const struct trace_track *track;
    uint32_t gaps_passed;
    uint64_t frames_left; /* those that were lost too */
};

static void write_traced_frame(void *context, const struct trace_item *frame)
{
    struct frame_writer *writer = context;
    const struct trace_track *track = writer->track;
    while (writer->gaps_passed < track->gaps.count &&
           track->gaps.at[writer->gaps_passed].end <= frame->start)
        writer->frames_left -= track->gaps.at[writer->gaps_passed++].count;
    write_frame(writer->chrome, frame->start, frame->end, --writer->frames_left);
}

static void write_traced_marks(struct chrome *chrome, const struct trace_track *track)
{
    struct frame_writer frames = {chrome, track, 0, track->count};
    struct trace_visitor visitor = {write_change, chrome};
    for (uint32_t i = 0; i < track->gaps.count; i++)
        frames.frames_left += track->gaps.at[i].count;
    if (track->kind == STREAM_MESSAGES) {
        chrome_go_to_thread(chrome, track->thread);
        visitor.visit = write_message;
    } else if (track->kind == STREAM_FRAMES) {
        chrome_begin_track(chrome, NULL, name_of_frames(chrome, track->frame_set));
        visitor = (struct trace_visitor){write_traced_frame, &frames};
    }
    if (track->kind != STREAM_CALLS && !chrome->has_failed)
        chrome->has_failed = !trace_visit_in_order(track, visitor, chrome->error);
}

static void write_marks(struct chrome *chrome, const struct profile_process *process)
{
    const struct trace *trace = chrome->trace;
    uint32_t first = chrome->traced_written;
    for (; trace && chrome->traced_written < trace->tracks.count &&
           trace->tracks.at[chrome->traced_written].process == process;
         chrome->traced_written++)
        write_traced_marks(chrome, &trace->tracks.at[chrome->traced_written]);
    if (chrome->traced_written == first || !process_is_recorded(process))
        write_kept_marks(chrome, process);
}

static bool name_counters(struct chrome *chrome, const struct profile_process *process)
{
    bool has_memory = true;
    for (uint32_t i = 0; has_memory && i < process->counters.count; i++) {
        struct written_counter *counter = ARRAY_ADD(chrome->counters);
        struct text name = chrome->profile->texts.at[process->counters.at[i].name];
        if (counter)
            *counter = (struct written_counter){label_of_text(name, chrome_print_label),
                                                .first_time = UINT64_MAX};
        has_memory = counter && counter->name;
    }
    chrome->json.failed |= !has_memory;
    return has_memory;
}

static void write_last_values(struct chrome *chrome, const struct profile_process *process,
                              uint64_t end)
{
    for (uint32_t i = 0; i < chrome->counters.count; i++) {
        const struct written_counter *counter = &chrome->counters.at[i];
        double last = process->counters.at[i].values.last;
        if (!counter->has_changes || counter->last_value != last)
            write_value(chrome, i, last, larger_of(end, counter->last_time));
    }
}

void chrome_write_marks(struct chrome *chrome, const struct profile_process *process, uint64_t end)
{
    if (name_counters(chrome, process)) {
        write_marks(chrome, process);
        write_last_values(chrome, process, end);
    }
    while (chrome->counters.count > 0)
        free(chrome->counters.at[--chrome->counters.count].name);
}
