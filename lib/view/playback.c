#include "view/playback.h"

#include "os/os.h"
#include "profile/arithmetic.h"

#include <stdlib.h>

enum { AVERAGE_CALLS, AVERAGE_SELF, AVERAGE_TOTAL, AVERAGE_FIGURES };

/* Averages and rates have fractions, which figures hold as a count of these parts. */
enum { PARTS_OF_A_FIGURE = 10000 };

/* A root's entry holds what its thread left out as lapse's own. This marks its place. */
#define EDGE_OF_LEFT_OUT NO_INDEX

static const struct {
    const char *name;
    double settling_ns; /* after this long, 90% of a step is shown */
} smoothing_table[SMOOTHINGS] = {{"none", 0}, {"fast", 0.8e9}, {"slow", 2.5e9}};

const char *smoothing_name(enum smoothing smoothing)
{
    return smoothing_table[smoothing].name;
}

static bool learn_thread_steps(struct playback *playback, uint32_t index)
{
    const struct profile_thread *thread = &playback->summary.profile->threads.at[index];
    bool counts = playback->thread == NO_INDEX || playback->thread == index;
    struct step_place *places = counts ? summary_place_steps(&playback->summary, thread) : NULL;
    bool succeeded = places || !counts;
    if (places)
        places[0].edge = EDGE_OF_LEFT_OUT;
    for (uint32_t i = thread->leaves_out ? 0 : 1; succeeded && i < thread->steps.count; i++) {
        if (!thread->steps.at[i].is_used)
            continue;
        uint32_t *slot = index_map_slot(&playback->steps_by_offset, thread->steps.at[i].offset);
        if (slot && *slot == NO_INDEX && ARRAY_FILL(playback->steps, playback->steps.count + 1))
            *slot = playback->steps.count - 1;
        succeeded = slot && *slot != NO_INDEX;
        if (succeeded)
            playback->steps.at[*slot] = places ? places[i] : (struct step_place){0, 0, 0};
    }
    free(places);
    return succeeded;
}

bool playback_learn_steps(struct playback *playback)
{
    struct summary *summary = &playback->summary;
    const struct profile_process *process = &summary->profile->processes.at[playback->process];
    uint32_t first = process->first_thread;
    uint32_t end = first + process->thread_count;
    if (playback->has_own_frames) {
        first = (uint32_t)larger_of(first, playback->thread);
        end = (uint32_t)smaller_of(end, playback->thread + 1);
    }
    summary->thread_count = 0;
    for (uint32_t i = first; i < end; i++)
        if (!learn_thread_steps(playback, i))
            return false;
    return summary_link(summary) && ARRAY_FILL(playback->zones, summary->zones.count) &&
           ARRAY_FILL(playback->edges, summary->edges.count) &&
           ARRAY_FILL(playback->nodes, summary->nodes.count);
}

static bool begin_playback(struct playback *playback, const struct profile *profile)
{
    bool succeeded = summary_start(&playback->summary, profile) && playback_learn_steps(playback);
    playback->column =
        measure_column(&profile->processes.at[playback->process], playback->summary.measure.name);
    playback->summary.own_cost = NO_FIGURE;
    playback->summary.is_of_frames = true;
    /* Frames and seconds hold only what steps have. */
    playback->summary.has_calls &=
        measure_column_in_part(&profile->processes.at[playback->process]) == NO_INDEX;
    return succeeded;
}

bool playback_start(struct playback *playback, const struct profile *profile, uint32_t process,
                    uint32_t thread)
{
    *playback = (struct playback){.process = process, .thread = thread};
    return begin_playback(playback, profile);
}

bool playback_start_alone(struct playback *playback, const struct profile *profile,
                          uint32_t process, uint32_t thread)
{
    *playback = (struct playback){.process = process, .thread = thread, .has_own_frames = true};
    return begin_playback(playback, profile);
}

void playback_free(struct playback *playback)
{
    summary_free(&playback->summary);
    index_map_free(&playback->steps_by_offset);
    free(playback->steps.at);
    free(playback->zones.at);
    free(playback->edges.at);
    free(playback->nodes.at);
    memset(playback, 0, sizeof *playback);
}

static uint64_t parts_of(double value)
{
    double parts = value * PARTS_OF_A_FIGURE + 0.5;
    return parts < 9e18 ? (uint64_t)(int64_t)parts : INT64_MAX;
}

static uint64_t frame_length_ns(const struct playback *playback, const struct frame *frame)
{
    return profile_ticks_to_ns(&playback->summary.profile->processes.at[playback->process],
                               frame->ticks);
}

/* Frames have the clock's ticks beside the calls, and seconds any one measure in their place. */
static uint64_t figure_of_entry(const struct playback *playback, const struct frame_entry *entry)
{
    const struct profile_process *process =
        &playback->summary.profile->processes.at[playback->process];
    if (playback->column == COLUMN_CALLS && process_has_clock(process))
        return entry->calls;
    return process_figure(process, playback->is_per_second ? playback->column : COLUMN_TICKS,
                          entry->self_ticks);
}

/* Even one thread can exceed the frame, with a zone that began in an earlier one. */
static void choose_whole(struct summary *summary)
{
    summary->whole = larger_of(summary->nodes.at[0].figures.total,
                               summary->thread_count > 1 ? 0 : summary_time_of_program(summary));
}

bool playback_show_frame(struct playback *playback, const struct frame *frame)
{
    struct summary *summary = &playback->summary;
    uint64_t length_ns = frame_length_ns(playback, frame);
    double frames_in_a_second = (double)NS_PER_SECOND / (double)larger_of(length_ns, 1);
    bool knows_all = true;
    struct frame_entry entry;
    summary_zero(summary);
    summary->left_out = 0;
    summary->parts = playback->is_per_second ? PARTS_OF_A_FIGURE : 1;
    summary->elapsed = playback->is_per_second ? NS_PER_SECOND * PARTS_OF_A_FIGURE : length_ns;
    for (struct frame_decoder decoder = frame_entries(frame); decode_entry(&decoder, &entry);) {
        if (entry.is_counter)
            continue;
        uint32_t index = index_map_get(&playback->steps_by_offset, entry.record);
        const struct step_place *place = index == NO_INDEX ? NULL : &playback->steps.at[index];
        if (!place || (entry.calls > 0 && place->edge == NO_INDEX)) {
            knows_all = false;
        } else if (place->node != 0) {
            struct figures gain = {.calls = entry.calls, .self = figure_of_entry(playback, &entry)};
            if (playback->is_per_second)
                gain = (struct figures){.calls = parts_of((double)gain.calls * frames_in_a_second),
                                        .self = parts_of((double)gain.self * frames_in_a_second)};
            summary_add(summary, *place, gain);
        } else if (place->edge == EDGE_OF_LEFT_OUT) {
            uint64_t time = figure_of_entry(playback, &entry);
            summary->left_out +=
                playback->is_per_second ? parts_of((double)time * frames_in_a_second) : time;
        }
    }
    summary_add_up(summary);
    /* How much of another unit a second holds, or a frame of calls, only the zones tell. */
    if (summary->measure.unit[0] && !playback_shows_frame_lengths(playback))
        summary->elapsed = summary->nodes.at[0].figures.total;
    choose_whole(summary);
    return knows_all;
}

static ALWAYS_INLINE void move_average(struct moving_average *average,
                                       const struct figures *figures, double kept, double part)
{
    const uint64_t values[AVERAGE_FIGURES] = {figures->calls, figures->self, figures->total};
    for (int i = 0; i < AVERAGE_FIGURES; i++) {
        double value = (double)(int64_t)values[i] * part;
        average->means[i] = kept * average->means[i] + (1 - kept) * value;
        average->squares[i] = kept * average->squares[i] + (1 - kept) * value * value;
        /* A zone that has gone would fade into subnormal numbers, which are slow. */
        if (UNLIKELY(average->means[i] < 1e-9))
            average->means[i] = average->squares[i] = 0;
    }
}

static void move_averages(struct playback *playback, double kept)
{
    const struct summary *summary = &playback->summary;
    double part = 1 / (double)summary->parts;
    playback->average_frame_ns =
        kept * playback->average_frame_ns + (1 - kept) * (double)summary->elapsed * part;
    playback->average_left_out_ns =
        kept * playback->average_left_out_ns + (1 - kept) * (double)summary->left_out * part;
    /* Subnormal numbers are slow. */
    if (playback->average_left_out_ns < 1e-9)
        playback->average_left_out_ns = 0;
    for (uint32_t i = 0; i < summary->zones.count; i++)
        move_average(&playback->zones.at[i], &summary->zones.at[i].figures, kept, part);
    for (uint32_t i = 0; i < summary->edges.count; i++)
        move_average(&playback->edges.at[i], &summary->edges.at[i].figures, kept, part);
    for (uint32_t i = 0; i < summary->nodes.count; i++)
        move_average(&playback->nodes.at[i], &summary->nodes.at[i].figures, kept, part);
}

/* Smoothing goes by time. A unit whose rate is unknown is taken to pass at 1 GHz. */
static double frame_time_ns(const struct playback *playback, const struct frame *frame)
{
    const struct region_facts *facts =
        &playback->summary.profile->processes.at[playback->process].facts;
    double length = (double)frame_length_ns(playback, frame);
    bool has_rate = facts->unit[0] && facts->ticks_per_second > 0 && !playback->is_per_second;
    return has_rate ? length * NS_PER_SECOND / (double)facts->ticks_per_second : length;
}

/* By the tick clock, most very short frames take no time and would get no weight. */
static double weighing_length_ns(struct playback *playback, const struct frame *frame)
{
    enum { FRAMES_REMEMBERED = 256, TICKS_IN_A_SHORT_FRAME = 4 };
    double length_ns = frame_time_ns(playback, frame);
    playback->usual_frame_ns += (length_ns - playback->usual_frame_ns) /
                                (double)smaller_of(playback->frames_averaged, FRAMES_REMEMBERED);
    const struct profile_process *process =
        &playback->summary.profile->processes.at[playback->process];
    double tick_ns = (double)larger_of(process->ticker.period_ns, TICK_PERIOD_NS);
    return process->facts.clock == CLOCK_KIND_TICK &&
                   playback->usual_frame_ns < TICKS_IN_A_SHORT_FRAME * tick_ns
               ? playback->usual_frame_ns
               : length_ns;
}

void playback_average_frame(struct playback *playback, const struct frame *frame,
                            enum smoothing smoothing)
{
    /* The first frames are mostly loading, and would linger. */
    enum { FRAMES_THAT_REPLACE = 3 };
    bool replaces =
        ++playback->frames_averaged <= FRAMES_THAT_REPLACE || smoothing == SMOOTHING_NONE;
    double length_ns = weighing_length_ns(playback, frame);
    move_averages(playback,
                  replaces ? 0 : tenth_to_the(length_ns / smoothing_table[smoothing].settling_ns));
}

/* Whether frames that are no longer kept would still have a share in the average. */
static bool lacks_frames_that_count(const struct playback *playback, const struct history *history,
                                    enum smoothing smoothing)
{
    enum { SETTLINGS_UNTIL_FORGOTTEN = 6 };
    double span_ns = 0;
    for (uint32_t i = 0; i < history->frames.count; i++)
        span_ns += frame_time_ns(playback, &history->frames.at[i]);
    return history->count > history->frames.count &&
           span_ns < SETTLINGS_UNTIL_FORGOTTEN * smoothing_table[smoothing].settling_ns;
}

void playback_average_history(struct playback *playback, const struct history *history,
                              enum smoothing smoothing)
{
    /* The mean of the kept frames then stands in for them, not one frame taken by chance. */
    uint32_t in_mean =
        lacks_frames_that_count(playback, history, smoothing) ? history->frames.count : 0;
    for (uint32_t i = 0; i < in_mean; i++) {
        playback_show_frame(playback, &history->frames.at[i]);
        move_averages(playback, i / (i + 1.0));
        playback->usual_frame_ns += frame_time_ns(playback, &history->frames.at[i]) / in_mean;
    }
    playback->frames_averaged = in_mean;
    for (uint32_t i = 0; i < history->frames.count; i++) {
        playback_show_frame(playback, &history->frames.at[i]);
        playback_average_frame(playback, &history->frames.at[i], smoothing);
    }
}

static struct figures figures_of_average(const struct moving_average *average, int heated)
{
    double mean = heated < AVERAGE_FIGURES ? average->means[heated] : 0;
    double variance = mean > 0 ? average->squares[heated] - mean * mean : 0;
    /* Below this, a variance is only the rounding of the two averages. */
    double heat = variance > mean * mean * 1e-12 ? 2 * square_root(variance) / mean : 0;
    return (struct figures){.calls = parts_of(average->means[AVERAGE_CALLS]),
                            .self = parts_of(average->means[AVERAGE_SELF]),
                            .total = parts_of(average->means[AVERAGE_TOTAL]),
                            .heat = heat < 1 ? heat : 1};
}

void playback_show_average(struct playback *playback, const struct row_query *query)
{
    struct summary *summary = &playback->summary;
    enum sort_key sort = rows_sort_key(query);
    int heated = sort == SORT_CALLS  ? AVERAGE_CALLS
                 : sort == SORT_SELF ? AVERAGE_SELF
                                     : AVERAGE_TOTAL;
    summary->parts = PARTS_OF_A_FIGURE;
    summary->elapsed = parts_of(playback->average_frame_ns);
    summary->left_out = parts_of(playback->average_left_out_ns);
    /* Roots take time, so heat is worked out only for what the view can show. */
    for (uint32_t i = 0; i < summary->zones.count; i++)
        summary->zones.at[i].figures = figures_of_average(&playback->zones.at[i], heated);
    for (uint32_t i = 0; i < summary->edges.count; i++)
        summary->edges.at[i].figures = figures_of_average(
            &playback->edges.at[i], query->view == VIEW_GRAPH ? heated : AVERAGE_FIGURES);
    for (uint32_t i = 0; i < summary->nodes.count; i++)
        summary->nodes.at[i].figures = figures_of_average(
            &playback->nodes.at[i], query->view == VIEW_TREE ? heated : AVERAGE_FIGURES);
    choose_whole(summary);
}

bool playback_slice_frame(const struct playback *playback, const struct frame *frame,
                          zone_slices *slices)
{
    const struct summary *summary = &playback->summary;
    struct frame_entry entry;
    slices->count = 0;
    if (!ARRAY_FILL(*slices, summary->zones.count))
        return false;
    for (struct frame_decoder decoder = frame_entries(frame); decode_entry(&decoder, &entry);) {
        uint32_t index =
            entry.is_counter ? NO_INDEX : index_map_get(&playback->steps_by_offset, entry.record);
        if (index != NO_INDEX)
            slices->at[summary->nodes.at[playback->steps.at[index].node].zone].self_ns +=
                figure_of_entry(playback, &entry);
    }
    slices->count = 0;
    for (uint32_t zone = 1; zone < summary->zones.count; zone++)
        if (slices->at[zone].self_ns > 0)
            slices->at[slices->count++] = (struct zone_slice){slices->at[zone].self_ns, zone};
    return true;
}
