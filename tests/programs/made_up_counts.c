/*
 * Saves a sampled profile whose calls are known in part. Usage: made_up_counts FILE [uncounted]
 *
 * Each line of the input is one of these. A function is NAME or NAME@BINARY, and ~ inlines it.
 *     time MS OUTER INNER...    calls N FUNCTION    edge N CALLER CALLEE    unknown N REASON
 *     thread TID                lost SAMPLES              later 0, after which only gains are kept
 */
#include "analysis/readings.h"
#include "cli/output.h"
#include "import/builder.h"

#include <stdlib.h>
#include <unistd.h>

enum { CPU, CALLS, NS_PER_MS = 1000000 };

struct maker {
    struct builder builder;
    uint32_t thread;
};

static struct maker start_reading(struct profile *profile, bool counts_calls)
{
    struct builder builder = builder_start(profile, "made-up");
    builder.common.facts.identity = (uint64_t)getpid();
    builder.common.facts.boot_id = 1;
    builder_add_measure(
        &builder, text_of_string("cpu"), "",
        (struct measure){.quality = QUALITY_SAMPLED, .known = KNOWN_ON_PATHS | KNOWN_ON_LINES});
    if (counts_calls)
        builder_add_measure(
            &builder, text_of_string(CALLS_NAME), CALLS_NAME,
            (struct measure){.known = KNOWN_ON_EDGES | KNOWN_IN_PART, .is_repeatable = true});
    builder_add_process(&builder, (uint32_t)getpid(), (struct text){"app", sizeof "app"});
    uint32_t thread = builder_add_thread(&builder, 0, 1, text_of_string("app"));
    return (struct maker){builder, thread};
}

static const char *next_word(void)
{
    return strtok(NULL, " \n");
}

static uint32_t function_named(struct maker *maker, const char *word)
{
    size_t length = strcspn(word, "@");
    return builder_function(
        &maker->builder, (struct function_names){
                             .name = {word, length},
                             .binary = text_of_string(word[length] ? word + length + 1 : "app")});
}

static void add_time(struct maker *maker, uint64_t ms)
{
    uint32_t step = 0;
    for (const char *word; (word = next_word());)
        step = builder_step(&maker->builder, maker->thread, step,
                            function_named(maker, word + (*word == '~')),
                            *word == '~' ? STEP_INLINED : 0);
    builder_charge_step(&maker->builder, maker->thread, step, CPU, ms * NS_PER_MS);
    maker->builder.processes.at[0].samples += ms;
    maker->builder.processes.at[0].elapsed_ticks += ms * NS_PER_MS;
}

static void add_calls(struct maker *maker, enum spot_kind kind, uint64_t calls)
{
    struct profile_spot spot = {.kind = kind, .caller = NO_INDEX, .file = NO_INDEX};
    if (kind == SPOT_EDGE)
        spot.caller = function_named(maker, next_word());
    spot.zone = function_named(maker, next_word());
    builder_charge_spot(&maker->builder, maker->thread,
                        builder_spot(&maker->builder, maker->thread, spot), CALLS, calls);
}

static void add_warning(struct maker *maker, uint32_t code, uint64_t count, uint32_t line)
{
    struct profile_warning warning = {
        .count = count, .code = code, .zone = NO_INDEX, .file = NO_INDEX, .line = line};
    builder_has_memory(&maker->builder,
                       ARRAY_APPEND(maker->builder.processes.at[0].warnings, warning));
}

int main(int count, char **arguments)
{
    if (count != 2 && count != 3)
        return 2;
    struct profile profile = {0};
    struct error error = {0};
    struct maker maker = start_reading(&profile, count == 2);
    bool succeeded = true;
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        const char *order = strtok(line, " \n");
        if (!order)
            continue;
        uint64_t number = strtoull(next_word(), NULL, 10);
        if (strcmp(order, "time") == 0) {
            add_time(&maker, number);
        } else if (strcmp(order, "thread") == 0) {
            maker.thread =
                builder_add_thread(&maker.builder, 0, (uint32_t)number, text_of_string("worker"));
        } else if (strcmp(order, "unknown") == 0) {
            add_warning(&maker, WARNING_CALLS_UNKNOWN, number,
                        (uint32_t)strtoul(next_word(), NULL, 10));
        } else if (strcmp(order, "lost") == 0) {
            add_warning(&maker, WARNING_SAMPLES_LOST, number, 0);
        } else if (strcmp(order, "later") == 0) {
            succeeded &= builder_finish(&maker.builder, "the input", &error);
            maker = start_reading(&profile, count == 2);
        } else {
            add_calls(&maker, strcmp(order, "edge") == 0 ? SPOT_EDGE : SPOT_ZONE, number);
        }
    }
    succeeded = builder_finish(&maker.builder, "the input", &error) && succeeded &&
                (profile.processes.count == 1 || readings_subtract(&profile, 1)) &&
                output_save(&profile, arguments[1], &error);
    if (!succeeded)
        error_print(&error);
    profile_free(&profile);
    return succeeded ? 0 : 1;
}
