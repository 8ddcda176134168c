/* What the page says of processes: who they are, their state, and the facts of their run. */
#include "analysis/processes.h"
#include "analysis/timeline.h"
#include "formats/web/documents.h"
#include "view/notes.h"
#include "view/report.h"
#include "view/samples.h"

#include <stdlib.h>

static bool has_several_hosts(const struct profile *profile)
{
    for (uint32_t i = 1; i < profile->processes.count; i++)
        if (strcmp(profile->processes.at[i].facts.host, profile->processes.at[0].facts.host) != 0)
            return true;
    return false;
}

struct process_key {
    char text[sizeof((struct region_facts *)NULL)->host + 16];
};

/* A pid is enough to tell processes apart, unless they ran on several hosts. */
static struct process_key key_of(const struct profile_process *process, bool has_hosts)
{
    struct process_key key;
    snprintf(key.text, sizeof key.text, "%u%s%s", process->facts.pid, has_hosts ? "@" : "",
             has_hosts ? process->facts.host : "");
    return key;
}

static void write_state(struct json *json, const struct profile_process *process, bool has_hosts)
{
    json_string(json, "key", key_of(process, has_hosts).text);
    json_string(json, "state", report_state_name(process->state));
    json_boolean(json, "isRecording", !process->is_paused);
    json_boolean(json, "hasTimeline", process->has_timeline);
}

void web_write_states(struct json *json, const struct web_subject *subject, struct web_query query)
{
    const struct profile *profile = subject->profile;
    bool has_hosts = has_several_hosts(profile);
    (void)query;
    for (uint32_t i = 0; json_next_object(json, "processes", i, profile->processes.count); i++)
        write_state(json, &profile->processes.at[i], has_hosts);
}

/* Without a command, it is called after the file that it came from. */
static void write_names(struct json *json, const struct web_subject *subject,
                        const struct profile_process *process, bool has_hosts)
{
    const struct text command = subject->profile->texts.at[process->command];
    const size_t first = (size_t)smaller_of(strlen(command.bytes) + 1, command.length);
    struct text program = processes_program(subject->profile, process);
    struct process_key key = key_of(process, has_hosts);
    char words[512];
    if (subject->source && (program.length == 0 || strcmp(program.bytes, "(unknown)") == 0))
        program = text_of_string(strcmp(subject->source, "-") == 0 ? "standard input"
                                 : basename(subject->source)[0]    ? basename(subject->source)
                                                                   : subject->source);
    web_write_name(json, "program", program);
    safe_text_command_into(words, sizeof words, command);
    json_string(json, "command", words);
    safe_text_command_into(words, sizeof words,
                           (struct text){command.bytes + first, command.length - first});
    json_string(json, "arguments", words);
    if (process->launch.has_rank)
        snprintf(key.text, sizeof key.text, "rank %u", process->launch.rank);
    json_string(json, "number", process->facts.pid || process->launch.has_rank ? key.text : "");
}

static void write_timeline_gaps(struct json *json, const struct web_subject *subject,
                                const struct profile_process *process)
{
    const struct timeline_gaps *gaps = &process->timeline_gaps;
    for (uint32_t i = 0; json_next_value(json, "timelineGaps", i, (uint32_t)gaps->count); i++) {
        json_open_array(json, NULL);
        json_number(json, NULL,
                    timeline_time(subject->first_start, process, gaps->at[i].from_ticks));
        json_number(json, NULL, timeline_time(subject->first_start, process, gaps->at[i].to_ticks));
        json_close_array(json);
    }
}

static void write_frame_set(struct json *json, uint32_t id, struct text name,
                            const struct history *history)
{
    if (history->frames.count == 0)
        return;
    json_open_object(json, NULL);
    json_number(json, "id", id);
    web_write_name(json, "name", name);
    json_close_object(json);
}

static void write_frame_sets(struct json *json, const struct profile *profile,
                             const struct profile_process *process)
{
    json_open_array(json, "frameSets");
    write_frame_set(json, 0, text_of_string(profile->frame_set ? profile->frame_set : ""),
                    &process->history);
    for (uint32_t i = 0; i < process->frame_sets.count; i++) {
        const struct profile_frame_set *set = &process->frame_sets.at[i];
        write_frame_set(json, web_frame_set_id(set), profile->texts.at[set->name], &set->history);
    }
    json_close_array(json);
}

void web_write_processes(struct json *json, const struct web_subject *subject)
{
    const struct profile *profile = subject->profile;
    bool has_hosts = has_several_hosts(profile);
    for (uint32_t i = 0; json_next_object(json, "processes", i, profile->processes.count); i++) {
        const struct profile_process *process = &profile->processes.at[i];
        write_state(json, process, has_hosts);
        write_names(json, subject, process, has_hosts);
        json_number(json, "signal", process->end_signal);
        json_string(json, "engine", process->engine);
        bool has_timed_zones = process_has_clock(process) && !process_is_bare(&process->facts);
        json_string(json, "clock", has_timed_zones ? process_clock_name(process) : "");
        json_number(json, "clearedAt", process->facts.start_wall_ns);
        json_number(json, "firstThread", process->first_thread);
        json_number(json, "threadCount", process->thread_count);
        write_timeline_gaps(json, subject, process);
        write_frame_sets(json, profile, process);
    }
}

static void write_notices(struct json *json, const notice_list *notices)
{
    for (uint32_t i = 0; !json->failed && i < notices->count; i++) {
        json_open_notice(json, &notices->at[i]);
        json_boolean(json, "isNote", notice_is_note(&notices->at[i]));
        json_boolean(json, "countsTimes", notice_counts_times(&notices->at[i]));
        json_close_object(json);
    }
}

/* A comparison's warnings do not tell which side a note is about. */
static void write_notes(struct json *json, const char *key, const struct profile *side)
{
    notice_list notices = {NULL, 0, 0};
    json->failed |= !notices_collect(&notices, side) || !notices_add_for_paths(&notices, side);
    json_open_array(json, key);
    for (uint32_t i = 0; !json->failed && i < notices.count; i++)
        if (notice_is_note(&notices.at[i]))
            json_string(json, NULL, notices.at[i].text);
    json_close_array(json);
    notices_free(&notices);
}

static void write_warnings(struct json *json, const struct profile *part,
                           const struct baseline *baseline)
{
    struct comparison comparison = {0};
    notice_list *notices = &comparison.doubts.notices;
    json->failed |= !(baseline ? comparison_build(&comparison, baseline, part)
                               : notices_collect(notices, part)) ||
                    !notices_add_for_paths(notices, part);
    json_open_array(json, "warnings");
    write_notices(json, notices);
    json_close_array(json);
    comparison_free(&comparison);
    write_notes(json, "notes", part);
    if (baseline) {
        const struct profile before =
            profile_showing(&baseline->before, profile_measure(part)->name);
        write_notes(json, "notesBefore", &before);
    }
}

/* Of one process, or of all, as the title and the notes of their report. */
void web_write_run(struct json *json, const struct web_subject *subject, struct web_query query)
{
    struct profile part;
    json->failed |=
        !processes_take_part(&part, &subject->shown, query.item > 0 ? (uint32_t)query.item - 1 : 0,
                             query.item > 0 ? 1 : subject->profile->processes.count);
    if (!json->failed) {
        uint64_t elapsed = profile_elapsed_ns(&part);
        json_string(
            json, "elapsed",
            elapsed > 0 ? quantity_with_unit((double)elapsed, profile_clock_unit(&part)).text : "");
        json_number(json, "samples", profile_samples(&part));
        write_warnings(json, &part, web_is_compared(subject, query) ? subject->baseline : NULL);
    }
    processes_free_part(&part);
}
