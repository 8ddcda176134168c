#include "view/report.h"

#include "view/notes.h"
#include "view/samples.h"
#include "view/thread_frames.h"

#include <stdlib.h>
#include <string.h>

/* NO_INDEX is all threads. */
static bool summarise_frames(struct summary *summary, const struct report *report, uint32_t process,
                             uint32_t thread, const struct history *history)
{
    const struct report_options *options = &report->options;
    struct playback playback;
    bool succeeded = thread == NO_INDEX
                         ? playback_start(&playback, report->profile, process, thread)
                         : playback_start_alone(&playback, report->profile, process, thread);
    if (succeeded && options->span == SPAN_ONE_FRAME) {
        playback_show_frame(&playback, history_frame_ago(history, options->frames_ago));
    } else if (succeeded) {
        playback_average_history(&playback, history, options->smoothing);
        playback_show_average(&playback, &options->query);
    }
    *summary = playback.summary;
    playback.summary = (struct summary){.profile = NULL};
    playback_free(&playback);
    return succeeded;
}

static bool build_whole_table(struct report *report)
{
    const struct profile *profile = report->profile;
    struct report_table *table = &report->whole;
    uint32_t process = profile_process_with_frames(profile);
    bool succeeded = report->options.span == SPAN_WHOLE_RUN
                         ? summary_build(&table->summary, profile, 0, profile->threads.count)
                         : summarise_frames(&table->summary, report, process, NO_INDEX,
                                            &profile->processes.at[process].history);
    table->summary.labels = &report->labels;
    return succeeded && rows_build(&table->rows, &table->summary, &report->options.query);
}

static bool build_thread_tables(struct report *report)
{
    const struct profile *profile = report->profile;
    uint32_t process = profile_process_with_frames(profile);
    bool is_of_frames = report->options.span != SPAN_WHOLE_RUN;
    struct thread_frames frames = {.shares = NULL};
    uint64_t elapsed = 0;
    bool succeeded = ARRAY_FILL(report->threads, profile->threads.count) &&
                     (!is_of_frames || thread_frames_deal(&frames, profile, process));
    for (uint32_t i = 0; succeeded && i < profile->threads.count; i++) {
        struct report_table *table = &report->threads.at[i];
        table->thread = &profile->threads.at[i];
        if (i == profile->processes.at[table->thread->process].first_thread)
            elapsed = summary_find_elapsed_of(profile, table->thread->process);
        succeeded = (is_of_frames ? summarise_frames(&table->summary, report, process, i,
                                                     thread_frames_choose(&frames, i))
                                  : summary_build_part(&table->summary, profile, i, 1, elapsed)) &&
                    rows_build(&table->rows, &table->summary, &report->options.query);
        table->summary.labels = &report->labels;
    }
    thread_frames_free(&frames);
    return succeeded;
}

static bool describe_report_frames(struct report *report)
{
    const struct profile *profile = report->profile;
    const struct profile_process *process =
        &profile->processes.at[profile_process_with_frames(profile)];
    const struct history *history = &process->history;
    struct frame_overview *frames = &report->frames;
    uint64_t ticks = 0;
    bool knows_all = true;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        frames->count += profile->processes.at[i].history.count;
    for (; frames->kept < history->frames.count; frames->kept++)
        ticks += history->frames.at[frames->kept].ticks;
    if (frames->kept > 0) {
        frames->slowest_ago = history_slowest(history);
        frames->slowest_ns =
            profile_ticks_to_ns(process, history_frame_ago(history, frames->slowest_ago)->ticks);
        frames->mean_ns = profile_ticks_to_ns(process, ticks) / frames->kept;
    }
    if (report->options.span == SPAN_ONE_FRAME)
        return counters_of_frame(&report->counters, process,
                                 history_frame_ago(history, report->options.frames_ago),
                                 &knows_all);
    return counters_of_profile(&report->counters, profile);
}

static bool add_frame_sets(struct report *report, const struct profile_process *process)
{
    for (uint32_t i = 0; i < process->frame_sets.count; i++) {
        const struct profile_frame_set *set = &process->frame_sets.at[i];
        uint32_t at = 0;
        while (at < report->frame_sets.count && report->frame_sets.at[at].name != set->name)
            at++;
        if (set->count == 0)
            continue;
        if (!ARRAY_FILL(report->frame_sets, at + 1))
            return false;
        struct named_frames *sum = &report->frame_sets.at[at];
        *sum = (struct named_frames){
            sum->count + set->count,
            saturating_sum(sum->total_ns, profile_ticks_to_ns(process, set->total_ticks)),
            larger_of(sum->slowest_ns, profile_ticks_to_ns(process, set->longest_ticks)),
            set->name};
    }
    return true;
}

static void describe_report_clock(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t longest = 0;
    uint64_t lowest_rate = UINT64_MAX;
    uint64_t highest_rate = 0;
    report->clock = "unknown";
    report->samples = profile_samples(profile);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        const char *clock = process_clock_name(process);
        /* A process that left no profile has no say. */
        if (i > 0 && process->facts.memory_limit == 0)
            continue;
        report->clock = i == 0 || strcmp(clock, report->clock) == 0 ? clock : "mixed";
        lowest_rate = smaller_of(lowest_rate, process->facts.ticks_per_second);
        highest_rate = larger_of(highest_rate, process->facts.ticks_per_second);
        /* The longest run measured the rate best. */
        if (process->elapsed_ticks >= longest) {
            longest = process->elapsed_ticks;
            report->ticks_per_second = process->facts.ticks_per_second;
        }
    }
    if (highest_rate - lowest_rate > highest_rate / 100)
        report->ticks_per_second = 0;
}

static int slowest_call_first(const void *left, const void *right)
{
    const struct slow_call *a = left;
    const struct slow_call *b = right;
    return a->ns != b->ns ? compare_numbers(b->ns, a->ns)
                          : compare_numbers(a->start_ns, b->start_ns);
}

static bool list_slow_calls(struct report *report)
{
    const struct profile *profile = report->profile;
    const bool *chosen = report->options.is_of_slow_calls ? report->options.query.chosen : NULL;
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->timelines.count; i++) {
            const struct profile_timeline *timeline = &process->timelines.at[i];
            if (!timeline->is_slow_call)
                continue;
            const struct profile_thread *thread =
                &profile->threads.at[process->first_thread + timeline->thread];
            const struct span *call = &timeline->spans.at[timeline->spans.count - 1];
            const struct slow_call slow = {profile_ticks_to_ns(process, call->ticks),
                                           profile_ticks_to_ns(process, call->start_ticks),
                                           thread,
                                           timeline,
                                           timeline_label(timeline, timeline->spans.count - 1),
                                           profile_zone_of_step(thread, call->step)};
            if ((!chosen || chosen[slow.zone]) && !ARRAY_APPEND(report->slow_calls, slow))
                return false;
        }
    }
    ARRAY_SORT(report->slow_calls, slowest_call_first);
    return true;
}

bool report_build(struct report *report, const struct profile *profile,
                  const struct report_options *options)
{
    *report = (struct report){.profile = profile, .options = *options};
    describe_report_clock(report);
    bool succeeded =
        zone_labels_build(&report->labels, profile, NULL) && build_whole_table(report) &&
        describe_report_frames(report) && list_slow_calls(report) &&
        notices_collect(&report->notices, profile) &&
        (options->query.view != VIEW_TREE || notices_add_for_paths(&report->notices, profile));
    for (uint32_t i = 0; succeeded && i < profile->processes.count; i++)
        succeeded = add_frame_sets(report, &profile->processes.at[i]);
    return succeeded && (!options->by_thread || build_thread_tables(report));
}

void report_free_table(struct report_table *table)
{
    summary_free(&table->summary);
    rows_free(&table->rows);
}

void report_free(struct report *report)
{
    report_free_table(&report->whole);
    for (uint32_t i = 0; i < report->threads.count; i++)
        report_free_table(&report->threads.at[i]);
    free(report->threads.at);
    free(report->counters.at);
    free(report->frame_sets.at);
    free(report->slow_calls.at);
    zone_labels_free(&report->labels);
    notices_free(&report->notices);
}

const struct report_table *report_tables(const struct report *report, uint32_t *count)
{
    *count = report->options.by_thread ? report->threads.count : 1;
    return report->options.by_thread ? report->threads.at : &report->whole;
}

const char *report_state_name(uint32_t state)
{
    static const char *const names[PROCESS_STATES] = {"unknown", "running", "exited", "killed"};
    return names[state];
}

static void print_title_count(FILE *to, uint64_t count, const char *noun)
{
    if (count > 0)
        fprintf(to, "    %s %s%s", quantity_count(count).text, noun, count == 1 ? "" : "s");
}

void report_print_title(FILE *to, const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct profile_process *first = profile->processes.at;
    uint64_t threads = 0;
    uint64_t fibers = 0;
    /* A file that does not tell threads apart has one without an id. */
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (process_has_clock(first) || (report->samples > 0 && profile->threads.at[i].tid != 0))
            *(profile->threads.at[i].is_fiber ? &fibers : &threads) +=
                profile->threads.at[i].thread_count;
    for (uint32_t i = 1; i < profile->processes.count; i++)
        if (profile->processes.at[i].facts.start_wall_ns < first->facts.start_wall_ns)
            first = &profile->processes.at[i];
    char command[256];
    safe_text_command_into(command, sizeof command, profile->texts.at[first->command]);
    const struct summary *summary = &report->whole.summary;
    fprintf(to, "%s%s%s", command, command[0] ? "    " : "", summary_amount(summary).text);
    if (!summary->measure.unit[0] && !(summary->measure.known & KNOWN_ON_TRACKS) &&
        profile_elapsed_ns(profile) > 0)
        fprintf(to, " in %s", summary_cost(summary, summary->elapsed).text);
    uint32_t ago = report->options.frames_ago;
    if (report->options.span == SPAN_ONE_FRAME && ago == 0)
        fputs(" in the newest frame", to);
    else if (report->options.span == SPAN_ONE_FRAME)
        fprintf(to, " in one frame, %u frame%s ago", ago, ago == 1 ? "" : "s");
    else if (report->options.span == SPAN_AVERAGE_FRAME)
        fprintf(to, " a frame, smoothed %s", smoothing_name(report->options.smoothing));
    if (report->options.span != SPAN_WHOLE_RUN && profile->frame_set) {
        fputs(" (", to);
        safe_text_print(to, text_of_string(profile->frame_set));
        fputc(')', to);
    }
    if (profile->processes.count > 1)
        fprintf(to, "    %s processes", quantity_count(profile->processes.count).text);
    print_title_count(to, threads, "thread");
    print_title_count(to, fibers, "fiber");
    if (strcmp(summary->measure.unit, "samples") != 0)
        print_title_count(to, report->samples, "sample");
    if (!process_has_clock(first)) {
        fprintf(to, "    engine: %s", first->engine);
        return;
    }
    fprintf(to, "    clock: %s", report->clock);
    if (strcmp(report->clock, clock_kind_name(CLOCK_KIND_TICK)) == 0 && first->ticker.period_ns > 0)
        fprintf(to, " every %s", quantity_time((double)first->ticker.period_ns).text);
    else if (report->ticks_per_second > 0)
        fprintf(to, " at %s", quantity_frequency((double)report->ticks_per_second).text);
    if (profile->is_corrected)
        fputs("    corrected", to);
    if (first->is_paused)
        fputs("    recording is off", to);
}

void report_print_thread_title(FILE *to, const struct profile *profile,
                               const struct profile_thread *thread)
{
    const struct profile_process *process = &profile->processes.at[thread->process];
    if (thread->thread_count > 1)
        fprintf(to, "%s %s ", quantity_count(thread->thread_count).text,
                thread->is_fiber ? "fibers" : "threads");
    else if (thread->is_fiber)
        fputs("fiber ", to);
    else
        fprintf(to, "thread %u ", thread->tid);
    fputc('"', to);
    safe_text_print(to, profile->texts.at[thread->name]);
    fputc('"', to);
    if (profile->processes.count > 1)
        fprintf(to, " of process %u", process->facts.pid);
    if (profile->processes.count > 1 && process->launch.has_rank)
        fprintf(to, ", rank %u", process->launch.rank);
}

void report_print_whose(FILE *to, const struct profile *profile,
                        const struct profile_thread *thread)
{
    if (profile->threads.count < 2)
        return;
    fputs(", in ", to);
    report_print_thread_title(to, profile, thread);
}

void report_print_other_measures(FILE *to, const struct report *report)
{
    const struct summary *summary = &report->whole.summary;
    const struct profile_process *process = report->profile->processes.at;
    /* Calls have a column beside any other measure, and bytes beside a time. */
    bool shows_calls = summary->has_calls && strcmp(summary->measure.name, CALLS_NAME) != 0;
    if (process->measures.count <= 1u + shows_calls + summary->has_bytes &&
        !process->unread_measures.bytes)
        return;
    fputs("\nother measures, which --event NAME shows:", to);
    for (uint32_t i = 0; i < process->measures.count; i++)
        if (strcmp(process->measures.at[i].name, summary->measure.name) != 0)
            fprintf(to, " %s", process->measures.at[i].name);
    fprintf(to, "%s\n", process->unread_measures.bytes ? process->unread_measures.bytes : "");
}

void report_print_notice(FILE *to, const struct notice *notice)
{
    fprintf(to, "%s [%s", notice->text, notice->code);
    if (notice->count > 1 && notice_counts_times(notice))
        fprintf(to, ", %s times", quantity_count(notice->count).text);
    fputc(']', to);
}
