/* The page's first document: what was run, its threads, its measures and its zones' names. */
#include "analysis/timeline.h"
#include "formats/labels.h"
#include "formats/web/documents.h"

#include <stdlib.h>

static void write_name(struct json *json, const char *key, const struct profile *profile,
                       uint32_t text)
{
    web_write_name(json, key, text == NO_INDEX ? text_of_string("") : profile->texts.at[text]);
}

/* The rest are on the timeline. */
static void write_last_messages(struct json *json, const struct web_subject *subject,
                                const struct profile_thread *thread)
{
    enum { MOST_MESSAGES = 8 };
    const struct profile_process *process = &subject->profile->processes.at[thread->process];
    const uint32_t count = (uint32_t)smaller_of(thread->messages.count, MOST_MESSAGES);
    for (uint32_t i = 0; json_next_object(json, "messages", i, count); i++) {
        const struct profile_message *message =
            &thread->messages.at[thread->messages.count - 1 - i];
        json_number(json, "time", timeline_time(subject->first_start, process, message->ticks));
        web_write_label(json, label_in(&thread->labels, message->label));
    }
}

static void write_threads(struct json *json, const struct web_subject *subject)
{
    const struct profile *profile = subject->profile;
    for (uint32_t i = 0; json_next_object(json, "threads", i, profile->threads.count); i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        char *label = label_of_thread(profile, thread);
        json->failed |= !label;
        json_number(json, "process", thread->process);
        json_string(json, "label", label);
        free(label);
        if (thread->is_fiber || thread->thread_count > 1)
            write_name(json, "key", profile, thread->name);
        else
            json_number(json, "key", thread->tid);
        json_number(json, "count", thread->thread_count);
        write_last_messages(json, subject, thread);
        for (uint32_t at = 0; json_next_object(json, "open", at, thread->open.count); at++) {
            uint64_t ns = profile_ticks_to_ns(&profile->processes.at[thread->process],
                                              thread->open.at[at].open_ticks);
            json_number(json, "zone", profile_zone_of_step(thread, thread->open.at[at].step) + 1);
            json_string(json, "time",
                        quantity_with_unit((double)ns, profile_clock_unit(profile)).text);
            web_write_label(json, label_in(&thread->labels, thread->open.at[at].label));
        }
    }
}

static void write_slow_calls(struct json *json, const struct web_subject *subject)
{
    const struct profile *profile = subject->profile;
    for (uint32_t at = 0; json_next_value(json, "slowCalls", at, profile->processes.count); at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->timelines.count; i++) {
            const struct profile_timeline *timeline = &process->timelines.at[i];
            if (!timeline->is_slow_call)
                continue;
            const struct span *call = &timeline->spans.at[timeline->spans.count - 1];
            uint32_t thread = process->first_thread + timeline->thread;
            json_open_object(json, NULL);
            json_number(json, "thread", thread);
            json_number(json, "item", i + 1);
            json_number(json, "zone",
                        profile_zone_of_step(&profile->threads.at[thread], call->step) + 1);
            json_number(json, "from",
                        timeline_time(subject->first_start, process, call->start_ticks));
            json_number(json, "length", profile_ticks_to_ns(process, call->ticks));
            json_number(json, "ticks", call->ticks);
            json_boolean(json, "isCut", timeline->is_cut);
            web_write_label(json, timeline_label(timeline, timeline->spans.count - 1));
            json_close_object(json);
        }
    }
}

static bool all_have(const struct profile *profile, const struct measure *measure)
{
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        uint32_t column = measure_column(process, measure->name);
        if (!process_is_bare(&process->facts) &&
            (column == NO_INDEX || strcmp(process->measures.at[column].unit, measure->unit) != 0))
            return false;
    }
    return true;
}

static bool has_any(const struct profile *profile, const struct measure *measure)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (measure_of_process(profile, &profile->processes.at[i], measure) > 0)
            return true;
    return false;
}

bool web_offers_measure(const struct web_subject *subject, uint32_t measure)
{
    const struct measure *asked = web_measure(subject->profile, measure);
    const struct profile *before = subject->baseline ? &subject->baseline->before : NULL;
    return asked == profile_measure(subject->profile) ||
           (all_have(subject->profile, asked) && (!before || all_have(before, asked)) &&
            (has_any(subject->profile, asked) || (before && has_any(before, asked))));
}

/* Whether a stretch of the trace has figures of it. */
static bool is_traced(const struct web_subject *subject, const struct measure *measure)
{
    static const char *const sampled[] = {CPU_NAME, WAIT_NAME, WALL_NAME};
    if (subject->trace->tracks.count == 0)
        return false;
    if (process_is_recorded(subject->trace->tracks.at[0].process))
        return (measure->known & KNOWN_ON_TRACKS) || strcmp(measure->name, CALLS_NAME) == 0;
    for (size_t i = 0; i < COUNT_OF(sampled); i++)
        if (strcmp(measure->name, sampled[i]) == 0)
            return true;
    return false;
}

static void write_measure(struct json *json, const struct web_subject *subject, uint32_t id)
{
    const struct measure *measure = web_measure(subject->profile, id);
    json_open_object(json, NULL);
    json_number(json, "id", id);
    json_string(json, "name", measure->name);
    json_string(json, "unit", quantity_scale_of(measure->unit).names_unit ? "" : measure->unit);
    web_write_scale(json, CELL_COST, measure->unit);
    json_boolean(json, "isMaximum", measure->is_maximum);
    json_boolean(json, "hasTracks", measure->known & KNOWN_ON_TRACKS);
    json_boolean(json, "isTraced", is_traced(subject, measure));
    json_boolean(json, "hasLines", measure->known & KNOWN_ON_LINES);
    json_close_object(json);
}

/* `has_rows` is NULL if all have. */
static void write_zones(struct json *json, const struct zone_labels *labels, const bool *has_rows)
{
    const struct profile *named = labels->profile;
    for (uint32_t id = 0; json_next_object(json, "zones", id, named->zones.count + 1); id++) {
        const struct profile_zone *zone = id > 0 ? &named->zones.at[id - 1] : NULL;
        char binary[128];
        json_number(json, "id", id);
        json_take_string(json, "label", zone_label(labels, id - 1));
        if (zone && labels->zones.at[id - 1].shares_name)
            write_name(json, "name", named, zone->name);
        if (zone && has_rows && !has_rows[id - 1])
            json_boolean(json, "isSpare", true);
        write_name(json, "fullName", named, zone ? zone->full_name : NO_INDEX);
        write_name(json, "file", named, zone ? zone->file : NO_INDEX);
        json_number(json, "line", zone ? zone->line : 0);
        zone_label_binary(binary, sizeof binary, labels, id - 1);
        json_string(json, "binary", binary + strspn(binary, " "));
    }
}

static void write_zones_as_in_report(struct json *json, const struct profile *profile)
{
    struct zone_labels labels = {0};
    json->failed |= !zone_labels_build(&labels, profile, NULL);
    if (!json->failed)
        write_zones(json, &labels, NULL);
    zone_labels_free(&labels);
}

static void write_zones_as_in_diff(struct json *json, const struct web_subject *subject)
{
    struct comparison comparison;
    const struct diff *diff = &comparison.diff;
    bool *has_rows = comparison_build(&comparison, subject->baseline, subject->profile)
                         ? calloc((size_t)diff->profile.zones.count + 1, sizeof *has_rows)
                         : NULL;
    json->failed |= !has_rows;
    for (uint32_t i = 0; has_rows && i < diff->rows.count; i++)
        has_rows[diff->rows.at[i].zone] = true;
    if (has_rows)
        write_zones(json, &diff->labels, has_rows);
    free(has_rows);
    comparison_free(&comparison);
}

static void write_counters(struct json *json, const struct profile *profile)
{
    for (uint32_t at = 0; json_next_value(json, "counters", at, profile->processes.count); at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->counters.count; i++) {
            const struct profile_counter *counter = &process->counters.at[i];
            json_open_object(json, NULL);
            json_number(json, "process", at);
            write_name(json, "name", profile, counter->name);
            web_write_counter_value(json, "last", counter->values.last);
            web_write_counter_value(json, "min", counter->values.min);
            web_write_counter_value(json, "max", counter->values.max);
            json_close_object(json);
        }
    }
}

void web_write_overview(struct json *json, const struct web_subject *subject,
                        struct web_query query)
{
    const struct profile *profile = subject->profile;
    (void)query;
    json_open_array(json, "measures");
    for (uint32_t i = 0; i < web_measure_count(profile); i++)
        if (web_offers_measure(subject, i))
            write_measure(json, subject, i);
    json_close_array(json);
    json_string(json, "firstShown", profile_measure(profile)->name);
    json_open_object(json, "clock");
    json_string(json, "unit", profile_clock_unit(profile));
    web_write_scale(json, CELL_COST, profile_clock_unit(profile));
    json_close_object(json);
    json_boolean(json, "isLive", subject->is_live);
    json_boolean(json, "isOfAll", subject->source == NULL);
    json_boolean(json, "canSteer", subject->can_steer);
    for (uint32_t side = 0; subject->baseline && json_next_object(json, "sides", side, SIDES);
         side++) {
        web_write_name(json, "source", text_of_string(subject->baseline->sources[side]));
        json_number(json, "runs", larger_of(subject->baseline->runs[side].count, 1));
    }
    web_write_processes(json, subject);
    write_threads(json, subject);
    write_slow_calls(json, subject);
    write_counters(json, profile);
    if (subject->baseline)
        write_zones_as_in_diff(json, subject);
    else
        write_zones_as_in_report(json, profile);
}
