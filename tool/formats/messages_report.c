/* The latest messages of all threads, as a part of a report. */
#include "analysis/timeline.h"
#include "formats/json.h"
#include "formats/report_parts.h"

#include <stdlib.h>

struct listed_message {
    uint64_t time;
    const struct profile_thread *thread;
    const struct profile_message *message;
};

typedef ARRAY_OF(struct listed_message) message_list;

static int oldest_first(const void *left, const void *right)
{
    const struct listed_message *a = left;
    const struct listed_message *b = right;
    int order = compare_numbers(a->time, b->time);
    order = order ? order : compare_numbers((uintptr_t)a->thread, (uintptr_t)b->thread);
    return order ? order : compare_numbers((uintptr_t)a->message, (uintptr_t)b->message);
}

static bool list_messages(message_list *list, const struct profile *profile)
{
    uint64_t first_start = profile_first_start(profile);
    for (uint32_t at = 0; at < profile->threads.count; at++) {
        const struct profile_thread *thread = &profile->threads.at[at];
        const struct profile_process *process = &profile->processes.at[thread->process];
        for (uint32_t i = 0; i < thread->messages.count; i++) {
            const struct profile_message *message = &thread->messages.at[i];
            uint64_t time = timeline_time(first_start, process, message->ticks);
            if (!ARRAY_APPEND(*list, (struct listed_message){time, thread, message}))
                return false;
        }
    }
    ARRAY_SORT(*list, oldest_first);
    return true;
}

static struct text text_of(const struct listed_message *listed)
{
    return label_text(label_in(&listed->thread->labels, listed->message->label));
}

bool messages_write(FILE *to, const struct report *report)
{
    enum { MOST_SHOWN = 10, WIDTH = 8 };
    const struct profile *profile = report->profile;
    message_list list = {NULL, 0, 0};
    bool succeeded = report->options.span != SPAN_WHOLE_RUN || list_messages(&list, profile);
    if (list.count > 0)
        fputs(list.count > MOST_SHOWN ? "\nthe last messages, of which --format json has more:\n"
                                      : "\nmessages:\n",
              to);
    for (uint32_t i = list.count - (uint32_t)smaller_of(list.count, MOST_SHOWN); i < list.count;
         i++) {
        const struct listed_message *listed = &list.at[i];
        sheet_cell((struct sheet){to, to},
                   quantity_cost((double)listed->time, profile_clock_unit(profile)).text, WIDTH);
        fputs("  \"", to);
        safe_text_print(to, text_of(listed));
        fputc('"', to);
        report_print_whose(to, profile, listed->thread);
        fputc('\n', to);
    }
    free(list.at);
    return succeeded;
}

void messages_write_json(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    message_list list = {NULL, 0, 0};
    json->failed |= !list_messages(&list, profile);
    for (uint32_t i = 0; json_next_object(json, "messages", i, list.count); i++) {
        const struct listed_message *listed = &list.at[i];
        json_number(json, "time", listed->time);
        json_text(json, "text", text_of(listed));
        json_number(json, "pid", profile->processes.at[listed->thread->process].facts.pid);
        json_number(json, "tid", listed->thread->tid);
    }
    free(list.at);
}
