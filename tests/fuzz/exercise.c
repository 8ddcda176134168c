#include "exercise.h"

#include "../unit/tracks.h"
#include "analysis/own_cost.h"
#include "analysis/processes.h"
#include "formats/diff_report.h"
#include "formats/export.h"
#include "formats/formats.h"
#include "formats/metrics.h"
#include "formats/picture.h"
#include "formats/web/documents.h"
#include "profile/read.h"
#include "profile/write.h"
#include "view/text_report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void report_broken_fact(const char *fact, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, fact);
    abort();
}

static uint64_t turn;

/* A replay writes every output. The fuzzer tries far more inputs if each gets only some. */
static bool skips_output(void)
{
    enum { SHARE = 13 };
    return IS_FUZZING && turn++ % SHARE != 0;
}

static void write_each_format(FILE *to, const struct profile *profile,
                              struct report_options options)
{
    struct report report;
    if (skips_output())
        return;
    REQUIRE(report_build(&report, profile, &options));
    REQUIRE(text_report_write(to, &report));
    REQUIRE(json_report_write(to, &report));
    REQUIRE(csv_report_write(to, &report));
    REQUIRE(markdown_report_write(to, &report));
    report_free(&report);
}

static void write_each_view(FILE *to, const struct profile *profile)
{
    const struct history *history =
        &profile->processes.at[profile_process_with_frames(profile)].history;
    bool *chosen = calloc(profile->zones.count + 1, sizeof *chosen);
    for (uint32_t i = 0; i < profile->zones.count; i += 2)
        chosen[i] = true;
    for (enum view_kind view = VIEW_FLAT; view <= VIEW_GRAPH; view++) {
        struct report_options options = {.query.view = view};
        write_each_format(to, profile, options);
        options.query = (struct row_query){view, SORT_SELF + view, chosen, 3};
        options.by_thread = options.colour = true;
        write_each_format(to, profile, options);
        if (history->frames.count == 0)
            continue;
        options = (struct report_options){.query.view = view,
                                          .span = SPAN_ONE_FRAME,
                                          .frames_ago = (history->frames.count - 1) * view / 2,
                                          .by_thread = view == VIEW_TREE};
        write_each_format(to, profile, options);
        options.span = SPAN_AVERAGE_FRAME;
        options.smoothing = (enum smoothing)view;
        write_each_format(to, profile, options);
    }
    free(chosen);
}

static void draw_call_graph(FILE *to, const struct report *report, double percent, uint32_t limit)
{
    struct call_graph graph;
    if (skips_output())
        return;
    REQUIRE(call_graph_prune(&graph, &report->whole.summary, percent, limit));
    REQUIRE(graph.zones.count <= limit);
    REQUIRE(dot_write(to, report, &graph));
    call_graph_free(&graph);
}

/* A format may refuse a profile, such as one with no timeline, but must say why. */
static void write_each_export(FILE *to, const struct profile *profile, bool is_detailed)
{
    bool (*const exports[])(FILE *, const struct export_request *, struct error *) = {
        chrome_export, speedscope_export, pprof_export, folded_export, callgrind_export};
    label_printer *const printers[] = {chrome_print_label, NULL, NULL, folded_print_label,
                                       callgrind_print_label};
    struct report report;
    if (skips_output())
        return;
    REQUIRE(report_build(&report, profile, &(struct report_options){.by_thread = is_detailed}));
    for (size_t i = 0; i < COUNT_OF(exports); i++) {
        struct error error = {"", ""};
        struct export_request request = {.report = &report, .wants_timeline = is_detailed};
        REQUIRE(labels_build(&request.labels, &report.whole.summary, printers[i]));
        REQUIRE(exports[i](to, &request, &error) ||
                (error.advice[0] != '\0' && !strstr(error.cause, "out of memory")));
        labels_free(&request.labels);
    }
    report_free(&report);
}

/* The last choice of threads, and the last frame, are out of range. */
static void write_each_document(FILE *to, const struct profile *profile, const char *name)
{
    struct run_start starts[] = {{0, (char[]){"a"}}, {profile->processes.count / 2, (char[]){"b"}}};
    const struct baseline baseline = {.before = *profile,
                                      .sources = {"before", "after"},
                                      .runs[SIDE_BEFORE] = {starts, starts[1].process ? 2 : 1, 2}};
    struct web_subject subject = web_subject_of(profile, &baseline, "after");
    const uint32_t threads = profile->threads.count;
    const uint32_t choices[][2] = {{0, threads}, {0, 0}, {threads / 2, 1}, {threads, 1}};
    const struct history *history =
        &profile->processes.at[profile_process_with_frames(profile)].history;
    const uint64_t frames[] = {0, web_first_frame(history), history->count, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (skips_output())
            continue;
        for (size_t at = 0; at < COUNT_OF(frames); at++) {
            char key[80];
            snprintf(key, sizeof key, "%s/%u/%u/%" PRIu64 "/%u", name, choices[i][0], choices[i][1],
                     frames[at], at == 0 ? (uint32_t)i % web_measure_count(profile) : 0);
            enum web_result result = web_write_document(to, &subject, key);
            REQUIRE(result == WEB_WRITTEN || (result == WEB_NO_SUCH_DOCUMENT &&
                                              (i + at > 0 || strcmp(name, "slow-call") == 0 ||
                                               !web_offers_measure(&subject, 0))));
        }
    }
}

static void scrape_twice(FILE *to, const struct profile *profile, uint32_t most_series)
{
    struct metrics metrics = {.most_series = most_series};
    if (skips_output())
        return;
    REQUIRE(metrics_write(to, &metrics, profile, 0));
    REQUIRE(metrics_write(to, &metrics, profile, 0));
    metrics_free(&metrics);
}

static void add_copy(struct profile *to, const struct profile *from)
{
    size_t size;
    void *bytes;
    REQUIRE(profile_encode(from, 0, from->processes.count, &bytes, &size) == 0);
    REQUIRE(profile_read(to, bytes, size, &(struct reading){.keeps_timelines = true}) == READ_OK);
    free(bytes);
}

static void correct(FILE *to, const struct profile *profile)
{
    struct profile copy = {0};
    struct error error = {"", ""};
    add_copy(&copy, profile);
    if (own_cost_take_out(&copy, &error))
        write_each_view(to, &copy);
    else
        REQUIRE(error.advice[0] != '\0' && !strstr(error.cause, "out of memory"));
    profile_free(&copy);
}

static void join_with_itself(const struct profile *profile)
{
    struct profile joined = {0};
    add_copy(&joined, profile);
    REQUIRE(processes_count_once(&joined));
    uint32_t processes = joined.processes.count;
    /* One without an identity cannot be known again. */
    for (uint32_t i = 0; i < joined.processes.count; i++)
        processes += joined.processes.at[i].facts.identity == 0;
    add_copy(&joined, profile);
    REQUIRE(processes_count_once(&joined));
    REQUIRE(joined.processes.count == processes);
    profile_free(&joined);
}

/* A run that holds the profile twice has other figures, and the same zones. */
static void compare_with_itself(FILE *to, const struct profile *profile, uint32_t runs, bool varies)
{
    struct diff diff = {0};
    const notice_list notices = {NULL, 0, 0};
    const struct diff_report report = {&diff, {"before", "after"}, &notices, 3};
    if (skips_output() || profile->threads.count == 0)
        return;
    diff.profile = profile_showing(&diff.profile, profile->event);
    for (uint32_t i = 0; i < SIDES * runs; i++) {
        add_copy(&diff.profile, profile);
        if (varies && i % 3 == 1)
            add_copy(&diff.profile, profile);
        REQUIRE(diff_add_run(&diff, i / runs));
    }
    REQUIRE(diff_compare(&diff, 5));
    REQUIRE(varies || diff.failures == 0);
    REQUIRE(diff_write_table(to, &report, false));
    REQUIRE(diff_write_table(to, &report, true));
    REQUIRE(diff_write_json(to, &report));
    REQUIRE(diff_write_failures(to, &diff, ""));
    diff_free(&diff);
}

static void require_same_figures(const struct figures *first, const struct figures *second)
{
    REQUIRE(first->calls == second->calls);
    REQUIRE(first->lacks_calls == second->lacks_calls);
    REQUIRE(!first->lacks_calls || first->calls == 0);
    REQUIRE(first->self == second->self);
    REQUIRE(first->total == second->total);
    REQUIRE(first->bytes == second->bytes);
}

/* Returns how many calls they hold. */
static uint64_t build_tracks(const struct profile *profile)
{
    timeline_tracks tracks;
    uint64_t calls = 0;
    REQUIRE(timeline_build(&tracks, profile));
    for (uint32_t i = 0; i < tracks.count; i++) {
        REQUIRE(track_nests(&tracks.at[i], profile));
        calls += tracks.at[i].calls.count;
    }
    timeline_free(&tracks);
    return calls;
}

static void save_and_read_again(const struct report *report)
{
    const struct summary *before = &report->whole.summary;
    struct profile copy = {0};
    struct report again;
    add_copy(&copy, report->profile);
    copy = profile_showing(&copy, report->profile->event);
    REQUIRE(report_build(&again, &copy, &report->options));
    const struct summary *after = &again.whole.summary;
    REQUIRE(copy.processes.count == report->profile->processes.count);
    REQUIRE(copy.threads.count == report->profile->threads.count);
    REQUIRE(again.frames.kept == report->frames.kept);
    REQUIRE(again.slow_calls.count == report->slow_calls.count);
    REQUIRE(build_tracks(&copy) == build_tracks(report->profile));
    REQUIRE(after->elapsed == before->elapsed);
    REQUIRE(after->nodes.count == before->nodes.count);
    for (uint32_t i = 0; i < before->nodes.count; i++)
        require_same_figures(&before->nodes.at[i].figures, &after->nodes.at[i].figures);
    REQUIRE(after->zones.count == before->zones.count);
    for (uint32_t i = 0; i < before->zones.count; i++)
        require_same_figures(&before->zones.at[i].figures, &after->zones.at[i].figures);
    report_free(&again);
    profile_free(&copy);
}

static void exercise_shown_measure(const struct profile *profile, const uint8_t *input, size_t size)
{
    static const char *const documents[] = {"overview", "run",       "figures",  "slow-call",
                                            "frames",   "durations", "timeline", "changes"};
    struct report report;
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere != NULL);
    turn = hash_bytes(0, (const char *)input, size) >> 32;
    write_each_view(nowhere, profile);
    write_each_export(nowhere, profile, false);
    write_each_export(nowhere, profile, true);
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        write_each_document(nowhere, profile, documents[i]);
    scrape_twice(nowhere, profile, 100);
    scrape_twice(nowhere, profile, 10000);
    compare_with_itself(nowhere, profile, 1, true);
    compare_with_itself(nowhere, profile, 2, false);
    compare_with_itself(nowhere, profile, 3, true);
    if (!skips_output())
        correct(nowhere, profile);
    if (!skips_output())
        join_with_itself(profile);
    REQUIRE(report_build(&report, profile, &(struct report_options){0}));
    draw_call_graph(nowhere, &report, 0, 40);
    draw_call_graph(nowhere, &report, 5, 3);
    save_and_read_again(&report);
    report_free(&report);
    fclose(nowhere);
}

void exercise_profile(const struct profile *profile, const uint8_t *input, size_t size)
{
    exercise_shown_measure(profile, input, size);
    /* Such calls are summed in another way when they are what is shown. */
    const struct profile counts = profile_showing(profile, CALLS_NAME);
    if (profile_measure(&counts)->known & KNOWN_IN_PART)
        exercise_shown_measure(&counts, input, size);
}

void exercise_import(bool is_accepted, struct profile *profile, const struct error *error,
                     const uint8_t *input, size_t size)
{
    REQUIRE(is_accepted == (profile->processes.count > 0));
    if (is_accepted)
        exercise_profile(profile, input, size);
    else
        REQUIRE(strstr(error->cause, "input") && error->advice[0] != '\0');
    profile_free(profile);
}
