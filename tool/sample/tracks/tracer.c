#include "sample/tracks/tracer.h"

#include "sample/paths.h"

static struct stream *stream_of_row(const struct tracer *tracer, uint32_t row)
{
    const struct builder *builder = tracer->pools->builder;
    const struct built_thread *built = &builder->threads.at[row];
    const uint64_t identity = builder->processes.at[built->thread.process].facts.identity;
    return trace_writer_stream(tracer->writer,
                               (struct stream_name){identity, built->place, STREAM_CALLS});
}

/* Returns NULL if there is none to write. */
static struct track *begin_track(struct tracer *tracer, uint32_t row)
{
    struct builder *builder = tracer->pools->builder;
    if (!tracer->writer || !builder_has_memory(builder, ARRAY_FILL(tracer->by_row, row + 1)))
        return NULL;
    const struct profile_process *process =
        &builder->processes.at[builder->threads.at[row].thread.process];
    struct track *track = &tracer->by_row.at[row];
    if (!track->builder)
        *track = (struct track){builder, row,
                                process->facts.start_wall_ns - tracer->pools->wall_ahead_ns,
                                .spans.stream = stream_of_row(tracer, row)};
    return track;
}

static struct track *find_track(const struct tracer *tracer, uint32_t row)
{
    return row < tracer->by_row.count && tracer->by_row.at[row].builder ? &tracer->by_row.at[row]
                                                                        : NULL;
}

void tracer_add_sample(struct tracer *tracer, struct built_path path, const struct sample *sample)
{
    struct track *track = begin_track(tracer, path.thread);
    if (!track)
        return;
    track->sample_ns = sample->user_ns + sample->kernel_ns;
    if (sample->kernel_ns > 0)
        track_add(track, (struct charge){
                             paths_find_row(track->builder, path.thread, path.step, KERNEL_ROW),
                             NOT_WAITING, sample->kernel_ns, sample->time_ns - sample->user_ns});
    if (sample->user_ns > 0)
        track_add(track, (struct charge){path.step, NOT_WAITING, sample->user_ns, sample->time_ns});
}

void tracer_add_wait(struct tracer *tracer, struct built_path path, enum wait_kind kind,
                     uint64_t ns, uint64_t end_ns)
{
    struct track *track = ns > 0 ? begin_track(tracer, path.thread) : NULL;
    if (track)
        track_add(track, (struct charge){path.step, kind, ns, end_ns});
}

void tracer_lay_out(struct tracer *tracer, uint32_t row, struct track_limits limits)
{
    struct track *track = find_track(tracer, row);
    if (track)
        track_lay_out(track, limits);
}

void tracer_end(struct tracer *tracer, uint32_t row, struct track_limits limits)
{
    struct track *track = find_track(tracer, row);
    if (!track)
        return;
    /* So that what is missing at its end shows too. */
    track_add(track, (struct charge){0, NOT_WAITING, 0, limits.until_ns});
    limits.until_ns = UINT64_MAX;
    track_lay_out(track, limits);
    spans_break(&track->spans, track->spans.end);
}

void tracer_tell_open(struct tracer *tracer)
{
    for (uint32_t row = 0; row < tracer->by_row.count; row++)
        if (find_track(tracer, row))
            spans_tell_open(&tracer->by_row.at[row].spans);
}

void tracer_free(struct tracer *tracer)
{
    for (uint32_t row = 0; row < tracer->by_row.count; row++)
        track_free(&tracer->by_row.at[row]);
    free(tracer->by_row.at);
}
