/* The page's first document: what was run, its threads, its measures and its zones' names. */
#include "analysis/processes.h"
#include "formats/labels.h"
#include "formats/web/documents.h"
#include "view/notes.h"

#include <stdlib.h>

/* Control characters would be invisible in a page, so they are spelt out as in a report. */
static void write_name(struct json *json, const char *key, const struct profile *profile,
                       uint32_t text)
{
    char *safe = text == NO_INDEX ? NULL : safe_text(profile->texts.at[text], KEEP_NO_CONTROLS);
    json->failed |= text != NO_INDEX && !safe;
    json_string(json, key, safe ? safe : "");
    free(safe);
}

/* A pid is enough to tell processes apart, unless they ran on several hosts. */
static void write_process_names(struct json *json, const struct profile_process *process,
                                char *command, bool has_hosts)
{
    char key[sizeof process->facts.host + 16];
    char label[1024];
    snprintf(key, sizeof key, "%u%s%s", process->facts.pid, has_hosts ? "@" : "",
             has_hosts ? process->facts.host : "");
    json_string(json, "key", key);
    json_string(json, "command", command);
    command[strcspn(command, " ")] = '\0';
    json_string(json, "program", basename(command));
    if (process->launch.has_rank)
        snprintf(key, sizeof key, "rank %u", process->launch.rank);
    snprintf(label, sizeof label, "%s (%s)", basename(command), key);
    json_string(json, "label", label);
}

static void write_processes(struct json *json, const struct profile *profile)
{
    bool has_hosts = false;
    for (uint32_t i = 1; i < profile->processes.count; i++)
        has_hosts |=
            strcmp(profile->processes.at[i].facts.host, profile->processes.at[0].facts.host) != 0;
    for (uint32_t i = 0; json_next_object(json, "processes", i, profile->processes.count); i++) {
        const struct profile_process *process = &profile->processes.at[i];
        char command[512];
        safe_text_command_into(command, sizeof command, profile->texts.at[process->command]);
        write_process_names(json, process, command, has_hosts);
        json_number(json, "samples", process->samples);
        json_string(json, "state", report_state_name(process->state));
        json_string(json, "engine", process->engine);
        json_string(json, "clock", process_has_clock(process) ? process_clock_name(process) : "");
        json_boolean(json, "isRecording", !process->is_paused);
        json_boolean(json, "hasTimeline", process->has_timeline);
        json_number(json, "firstThread", process->first_thread);
        json_number(json, "threadCount", process->thread_count);
    }
}

static void write_threads(struct json *json, const struct profile *profile)
{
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
        for (uint32_t at = 0; json_next_object(json, "open", at, thread->open.count); at++) {
            uint64_t ns = profile_ticks_to_ns(&profile->processes.at[thread->process],
                                              thread->open.at[at].open_ticks);
            json_number(json, "zone", profile_zone_of_step(thread, thread->open.at[at].step) + 1);
            json_string(json, "time",
                        quantity_with_unit((double)ns, profile_clock_unit(profile)).text);
        }
    }
}

static void write_threads_of_slow_calls(struct json *json, const struct profile *profile)
{
    for (uint32_t at = 0; json_next_value(json, "threadsOfSlowCalls", at, profile->processes.count);
         at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->timelines.count; i++)
            if (process->timelines.at[i].is_slow_call)
                json_number(json, NULL, process->first_thread + process->timelines.at[i].thread);
    }
}

static void write_notices(struct json *json, const notice_list *notices)
{
    for (uint32_t i = 0; !json->failed && i < notices->count; i++) {
        json_open_notice(json, &notices->at[i]);
        json_boolean(json, "isNote", notice_is_note(&notices->at[i]));
        json_close_object(json);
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

static void write_measure(struct json *json, const struct web_subject *subject, uint32_t id)
{
    const struct measure *measure = web_measure(subject->profile, id);
    const struct profile shown = profile_showing(subject->profile, measure->name);
    notice_list notices = {NULL, 0, 0};
    json->failed |= !notices_collect(&notices, &shown) || !notices_add_for_paths(&notices, &shown);
    json_open_object(json, NULL);
    json_number(json, "id", id);
    json_string(json, "name", measure->name);
    json_string(json, "unit", quantity_scale_of(measure->unit).names_unit ? "" : measure->unit);
    web_write_scale(json, CELL_COST, measure->unit);
    json_boolean(json, "isMaximum", measure->is_maximum);
    json_boolean(json, "hasTracks", measure->known & KNOWN_ON_TRACKS);
    json_boolean(json, "hasLines", measure->known & KNOWN_ON_LINES);
    json_open_array(json, "warnings");
    write_notices(json, &notices);
    if (subject->baseline)
        write_notices(json, &subject->baseline->doubts.notices);
    json_close_array(json);
    json_close_object(json);
    notices_free(&notices);
}

/* In a comparison, those that have vanished come last. */
static void write_zones(struct json *json, const struct web_subject *subject)
{
    struct profile both = {0};
    const struct profile *named = subject->baseline ? &both : subject->profile;
    uint32_t *matches = subject->baseline
                            ? baseline_match(&subject->baseline->before, subject->profile, &both)
                            : NULL;
    struct zone_labels distinctions = {0};
    struct labels labels = {0};
    const bool is_built =
        (!subject->baseline || matches) && zone_labels_build(&distinctions, named, NULL) &&
        labels_build(&labels, &(struct summary){.profile = named, .labels = &distinctions}, NULL);
    json->failed |= !is_built;
    json_open_array(json, "zones");
    for (uint32_t id = 0; is_built && id <= named->zones.count; id++) {
        const struct profile_zone *zone = id > 0 ? &named->zones.at[id - 1] : NULL;
        json_open_object(json, NULL);
        json_number(json, "id", id);
        json_string(json, "label", labels_get(&labels, zone ? id - 1 : NO_INDEX));
        write_name(json, "fullName", named, zone ? zone->full_name : NO_INDEX);
        write_name(json, "file", named, zone ? zone->file : NO_INDEX);
        json_number(json, "line", zone ? zone->line : 0);
        char binary[128];
        zone_label_binary(binary, sizeof binary, &distinctions, zone ? id - 1 : NO_INDEX);
        json_string(json, "binary", binary + strspn(binary, " "));
        json_close_object(json);
    }
    json_close_array(json);
    labels_free(&labels);
    zone_labels_free(&distinctions);
    profile_free(&both);
    free(matches);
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
            json_real(json, "last", counter->values.last);
            json_real(json, "min", counter->values.min);
            json_real(json, "max", counter->values.max);
            json_close_object(json);
        }
    }
}

void web_write_overview(struct json *json, const struct web_subject *subject,
                        struct web_query query)
{
    const struct profile *profile = subject->profile;
    uint64_t elapsed = profile_elapsed_ns(profile);
    (void)query;
    json_open_array(json, "measures");
    for (uint32_t i = 0; i < web_measure_count(profile); i++)
        if (web_offers_measure(subject, i))
            write_measure(json, subject, i);
    json_close_array(json);
    json_string(json, "firstShown", profile_measure(profile)->name);
    json_string(json, "elapsed",
                elapsed > 0 ? quantity_with_unit((double)elapsed, profile_clock_unit(profile)).text
                            : "");
    json_boolean(json, "isLive", subject->is_live);
    json_boolean(json, "canSteer", subject->can_steer);
    json_boolean(json, "hasBefore", subject->baseline != NULL);
    for (uint32_t side = 0; json_next_value(json, "runs", side, SIDES); side++)
        json_number(json, NULL,
                    subject->baseline ? larger_of(subject->baseline->runs[side].count, 1) : 1);
    write_processes(json, profile);
    write_threads(json, profile);
    write_threads_of_slow_calls(json, profile);
    write_counters(json, profile);
    write_zones(json, subject);
}
