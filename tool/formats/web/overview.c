/* The page's first document: what was run, its threads, its warnings and its zones' names. */
#include "formats/web/documents.h"
#include "view/report.h"

#include <stdlib.h>

static void write_processes(struct json *json, const struct profile *profile)
{
    json_open_array(json, "processes");
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        char command[512];
        safe_text_command_into(command, sizeof command, profile->texts.at[process->command]);
        json_open_object(json, NULL);
        json_number(json, "pid", process->facts.pid);
        json_figure(json, "rank", process->launch.has_rank ? process->launch.rank : NO_FIGURE);
        json_string(json, "host", process->facts.host);
        json_string(json, "command", command);
        json_string(json, "state", report_state_name(process->state));
        json_string(json, "clock", process_clock_name(process));
        json_boolean(json, "isRecording", !process->is_paused);
        json_boolean(json, "hasTimeline", process->has_timeline);
        json_number(json, "firstThread", process->first_thread);
        json_number(json, "threadCount", process->thread_count);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_threads(struct json *json, const struct profile *profile)
{
    json_open_array(json, "threads");
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        json_open_object(json, NULL);
        json_number(json, "process", thread->process);
        json_number(json, "tid", thread->tid);
        web_write_name(json, "name", profile, thread->name);
        json_boolean(json, "isFiber", thread->is_fiber);
        json_number(json, "count", thread->thread_count);
        json_open_array(json, "open");
        for (uint32_t at = 0; at < thread->open.count; at++) {
            json_open_object(json, NULL);
            json_number(json, "zone", profile_zone_of_step(thread, thread->open.at[at].step) + 1);
            json_number(json, "time",
                        profile_ticks_to_ns(&profile->processes.at[thread->process],
                                            thread->open.at[at].open_ticks));
            json_close_object(json);
        }
        json_close_array(json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_threads_of_slow_calls(struct json *json, const struct profile *profile)
{
    json_open_array(json, "threadsOfSlowCalls");
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->timelines.count; i++)
            if (process->timelines.at[i].is_slow_call)
                json_number(json, NULL, process->first_thread + process->timelines.at[i].thread);
    }
    json_close_array(json);
}

static void write_notices(struct json *json, const notice_list *notices)
{
    for (uint32_t i = 0; !json->failed && i < notices->count; i++) {
        json_open_notice(json, &notices->at[i]);
        json_close_object(json);
    }
}

static void write_warnings(struct json *json, const struct web_subject *subject)
{
    const struct profile *profile = subject->profile;
    notice_list notices = {NULL, 0, 0};
    json->failed |=
        !notices_collect(&notices, profile) || !notices_add_for_paths(&notices, profile);
    json_open_array(json, "warnings");
    write_notices(json, &notices);
    if (subject->baseline)
        write_notices(json, &subject->baseline->doubts.notices);
    json_close_array(json);
    notices_free(&notices);
}

static void write_counters(struct json *json, const struct profile *profile)
{
    json_open_array(json, "counters");
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->counters.count; i++) {
            const struct profile_counter *counter = &process->counters.at[i];
            json_open_object(json, NULL);
            json_number(json, "process", at);
            web_write_name(json, "name", profile, counter->name);
            json_real(json, "last", counter->values.last);
            json_real(json, "min", counter->values.min);
            json_real(json, "max", counter->values.max);
            json_close_object(json);
        }
    }
    json_close_array(json);
}

bool web_write_overview(FILE *to, const struct web_subject *subject, struct web_query query)
{
    const struct profile *profile = subject->profile;
    struct json json;
    (void)query;
    if (!web_open_document(&json, to))
        return false;
    json_string(&json, "unit", profile_unit(profile));
    json_number(&json, "elapsed", subject->elapsed);
    json_boolean(&json, "isLive", subject->is_live);
    json_boolean(&json, "canSteer", subject->can_steer);
    json_boolean(&json, "hasBefore", subject->baseline != NULL);
    json_open_array(&json, "runs");
    for (uint32_t side = 0; side < SIDES; side++)
        json_number(&json, NULL,
                    subject->baseline ? larger_of(subject->baseline->runs[side].count, 1) : 1);
    json_close_array(&json);
    write_processes(&json, profile);
    write_threads(&json, profile);
    write_threads_of_slow_calls(&json, profile);
    write_warnings(&json, subject);
    write_counters(&json, profile);
    web_write_zone_names(&json, profile);
    return web_close_document(&json);
}
