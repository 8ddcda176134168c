#include "source/traced.h"

#include "cli/zone_names.h"
#include "symbols/namer.h"
#include "text/quantity.h"
#include "trace/excerpts.h"
#include "trace/file.h"

bool traced_is_at(const struct plain_file *input)
{
    return trace_file_is_at(input->descriptor);
}

/* A server reads its file again and again. */
static void tell_once(const struct trace_file *file, const struct error *note)
{
    static struct index_map told;
    uint64_t key = hash_bytes(hash_bytes(0, file->label, strlen(file->label)), note->advice,
                              strlen(note->advice));
    uint32_t *slot = index_map_slot(&told, key);
    if (slot && *slot != NO_INDEX)
        return;
    if (slot)
        *slot = 0;
    error_print(note);
}

static void tell_of_losses(const struct trace *trace, const struct trace_file *file)
{
    uint64_t calls = 0;
    uint64_t gaps = 0;
    struct error note;
    for (uint32_t at = 0; at < trace->tracks.count; at++) {
        const struct trace_track *track = &trace->tracks.at[at];
        for (uint32_t i = 0; i < track->gaps.count; i++) {
            gaps += track->gaps.at[i].count > 0;
            calls =
                saturating_sum(calls, track->kind == STREAM_CALLS ? track->gaps.at[i].count : 0);
        }
    }
    if (gaps > 0) {
        fail(&note, "warning: the trace in %s lost %s%s in %s %s. The sums count them.",
             file->label, calls > 0 ? quantity_count(calls).text : "",
             calls > 0 ? " calls" : "messages, values or frames", quantity_count(gaps).text,
             gaps == 1 ? "gap" : "gaps");
        advise(&note, "Leave lapse a core and room on the disk, or make the rings larger, as with "
                      "LAPSE_TIMELINE=64M.");
        tell_once(file, &note);
    }
    if (!file->has_end) {
        fail(&note, "warning: %s has no end, so it is read as far as it is whole.", file->label);
        advise(&note, "It is still being recorded, or lapse was killed, or its disk was full, or "
                      "it was cut short.");
        tell_once(file, &note);
    }
}

static void tell_of_leaving_out(const struct trace_file *file)
{
    struct error note;
    fail(&note, "only the sums and the latest calls of %s are kept, not its whole trace.",
         file->label);
    advise(&note, "Keep that file too. A folder of traces is read as one.");
    tell_once(file, &note);
}

bool traced_read(const struct plain_file *input, const struct source_options *options,
                 struct profile *profile, struct error *error)
{
    const struct reading reading = {.keeps_timelines = true, .name_code = namer_name_code};
    /* Such a reader saves all that it reads. */
    bool makes_copy = !options->trace && options->keeps_lines && options->keeps_all_measures;
    uint32_t before = profile->processes.count;
    struct trace_file *file =
        trace_file_open(input->descriptor, input->label, &reading, profile, error);
    if (!file)
        return false;
    struct trace own = {.files = {&file, 1, 1}};
    /* A wrong name is for the command to refuse. */
    bool *chosen = options->zone ? zones_choose(profile, options->zone, &(struct error){0}) : NULL;
    bool succeeded =
        trace_attach(&own, profile, error) &&
        excerpts_add_slow_calls(&own, profile, chosen, error) &&
        (!makes_copy || excerpts_add_latest_calls(&own, profile, error)) &&
        (!options->trace || ARRAY_APPEND(options->trace->files, file) || fail_for_memory(error));
    if (succeeded)
        tell_of_losses(&own, file);
    if (succeeded && makes_copy)
        tell_of_leaving_out(file);
    free(chosen);
    trace_detach(&own);
    if (!succeeded)
        profile_keep_processes(profile, before);
    if (!succeeded || !options->trace)
        trace_file_close(file);
    return succeeded;
}

bool traced_review(const char *path, struct profile *profile, struct error *error)
{
    struct plain_file input;
    struct profile stored = {0};
    if (!plain_file_is_at(path))
        return true;
    struct trace_file *file =
        plain_file_open(&input, path, path, error)
            ? trace_file_open(input.descriptor, path, &(struct reading){0}, &stored, error)
            : NULL;
    profile_free(&stored);
    if (!file)
        return false;
    struct trace own = {.files = {&file, 1, 1}};
    bool succeeded =
        trace_attach(&own, profile, error) && excerpts_add_slow_calls(&own, profile, NULL, error);
    if (succeeded)
        tell_of_losses(&own, file);
    trace_detach(&own);
    trace_file_close(file);
    return succeeded;
}
