/* A trace's answers are those of a plain list of its calls, whichever chunks and summaries serve.
 */
#include "import/builder.h"
#include "source/source.h"
#include "trace/query.h"
#include "trace/writer.h"
#include "view/summary.h"

#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

enum { DEPTHS = 5, KINDS = 3, CALLS = 60000, VALUES = 5000, COUNTER = 4096, IDENTITY = 7 };
enum { CPU, WAIT, WALL };

static struct {
    char path[32];
    struct builder builder;
    struct stream *stream;
    uint64_t now;
    ARRAY_OF(struct entry) calls; /* in the order of their ends; `label` is the value, or 0 */
    struct profile profile;
    struct trace trace;
} made = {.path = "/tmp/lapse-trace-XXXXXX"};

static struct error error;

static uint64_t random_below(uint64_t bound)
{
    return (uint64_t)random() % bound;
}

static void add_entry(struct entry entry)
{
    struct region_label label = {.value = entry.label};
    label.length = (uint64_t)sprintf((char *)label.text, "Item %u.", entry.label);
    stream_add(made.stream, &entry, &label, entry.label ? OPEN_HAS_TEXT | OPEN_HAS_VALUE : 0);
    assert_true(ARRAY_APPEND(made.calls, entry));
}

static void make_call(uint32_t from, uint32_t depth)
{
    char name[] = {(char)('a' + depth), (char)('0' + random_below(KINDS))};
    uint32_t zone = builder_function(&made.builder, (struct function_names){.name = {name, 2}});
    struct entry call = {made.now += 1 + random_below(5), .depth = depth,
                         .step = builder_step(&made.builder, 0, from, zone, 0)};
    while (depth + 1 < DEPTHS && (depth == 0 ? made.calls.count < CALLS : random_below(3) > 0))
        make_call(call.step, depth + 1);
    if (random_below(10) == 0) {
        add_entry(
            (struct entry){made.now + 1, made.now + 40, call.step, depth + 1, .is_wait = true});
        made.now += 40;
    }
    call.end = made.now += 1 + random_below(random_below(1000) == 0 ? 100000 : 20);
    call.label = depth == 1 ? made.calls.count : 0;
    add_entry(call);
}

static double value_at(uint64_t number)
{
    return number == 1234 ? 1000 : number == 4321 ? -1000 : (double)(number % 7);
}

static void add_values(struct trace_writer *writer, struct profile *profile)
{
    struct stream *stream =
        trace_writer_stream(writer, (struct stream_name){IDENTITY, 0, STREAM_COUNTERS});
    for (uint64_t i = 0; i < VALUES; i++)
        stream_add(stream, &(struct entry){i * 10, i * 10, .step = COUNTER},
                   &(struct region_label){.value = bits_of_double(value_at(i))}, OPEN_HAS_VALUE);
    struct profile_counter counter = {.name = profile_add_text(profile, "n", 1), .offset = COUNTER};
    assert_true(ARRAY_APPEND(profile->processes.at[0].counters, counter));
}

static int make_trace(void **state)
{
    static const char *const measures[] = {[CPU] = "cpu", [WAIT] = "wait", [WALL] = "wall"};
    struct profile written = {0};
    close(mkstemp(made.path));
    struct trace_writer *writer = trace_writer_create(made.path, &error);
    made.builder = builder_start(&written, "sample");
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        builder_add_measure(&made.builder, text_of_string(measures[i]), "",
                            (struct measure){.known = KNOWN_ON_PATHS});
    builder_add_thread(&made.builder, builder_add_process(&made.builder, 1, text_of_string("app")),
                       1, text_of_string("main"));
    made.builder.processes.at[0].facts.identity = IDENTITY;
    made.stream = trace_writer_stream(writer, (struct stream_name){IDENTITY, 0, STREAM_CALLS});
    make_call(0, 0);
    assert_true(builder_finish(&made.builder, "it", &error));
    add_values(writer, &written);
    assert_true(trace_writer_finish(writer, &written, &error));
    profile_free(&written);
    assert_true(source_read(made.path, (struct source_options){.trace = &made.trace}, &made.profile,
                            &error));
    assert_int_equal(made.trace.tracks.count, 2);
    return unlink(made.path);
}

static int free_trace(void **state)
{
    trace_free(&made.trace);
    profile_free(&made.profile);
    free(made.calls.at);
    return 0;
}

typedef ARRAY_OF(struct trace_item) item_list;

/* The label's value goes into `value`. */
static void keep_item(void *context, const struct trace_item *item)
{
    item_list *items = context;
    assert_true(ARRAY_APPEND(*items, *item));
    if (item->label)
        items->at[items->count - 1].value = (double)item->label->value;
}

static item_list visit(uint32_t track, struct trace_window window)
{
    item_list items = {NULL, 0, 0};
    assert_true(trace_visit(&made.trace.tracks.at[track], window,
                            (struct trace_visitor){keep_item, &items}, &error));
    return items;
}

static void a_window_has_exactly_the_calls_that_touch_it(void **state)
{
    for (int round = 0; round < 20; round++) {
        uint64_t from = random_below(made.now);
        uint64_t to = from + random_below(made.now >> round);
        item_list items = visit(0, (struct trace_window){from, to, 0});
        const struct trace_item *item = items.at;
        for (const struct entry *call = made.calls.at; call < made.calls.at + made.calls.count;
             call++) {
            if (call->end < from || call->start > to)
                continue;
            assert_true(item < items.at + items.count);
            assert_true(item->start == call->start && item->end == call->end &&
                        item->step == call->step && item->depth == call->depth &&
                        item->is_wait == call->is_wait && item->value == call->label);
            item++;
        }
        assert_ptr_equal(item, items.at + items.count);
        free(items.at);
    }
}

static void merging_keeps_counts_and_times_and_every_large_call(void **state)
{
    for (uint64_t pixels = 4; pixels < 100000; pixels *= 7) {
        uint64_t resolution = made.now / pixels;
        item_list items = visit(0, (struct trace_window){0, made.now, resolution});
        struct {
            uint64_t count, busy, large, labels;
        } found[DEPTHS + 1] = {0}, expected[DEPTHS + 1] = {0};
        uint64_t reached[DEPTHS + 1] = {0};
        for (const struct trace_item *item = items.at; item < items.at + items.count; item++) {
            bool is_large = item->count == 1 && item->busy >= resolution;
            assert_true(item->start >= reached[item->depth]);
            assert_true(item->count == 1 || item->end - item->start < 3 * resolution);
            reached[item->depth] = item->end;
            found[item->depth].count += item->count;
            found[item->depth].busy += item->busy;
            found[item->depth].large += is_large;
            found[item->depth].labels += is_large ? (uint64_t)item->value : 0;
        }
        for (const struct entry *call = made.calls.at; call < made.calls.at + made.calls.count;
             call++) {
            bool is_large = call->end - call->start >= resolution;
            expected[call->depth].count++;
            expected[call->depth].busy += call->end - call->start;
            expected[call->depth].large += is_large;
            expected[call->depth].labels += is_large ? call->label : 0;
        }
        assert_memory_equal(found, expected, sizeof found);
        assert_true(items.count <= 2 * (pixels + 1) * (DEPTHS + 1));
        free(items.at);
    }
}

static void a_counter_keeps_its_extremes_and_the_value_before_the_window(void **state)
{
    item_list all = visit(1, (struct trace_window){0, made.now, VALUES * 10});
    assert_int_equal(all.count, 3);
    assert_true(all.at[0].start == 12340 && all.at[0].value == 1000);
    assert_true(all.at[1].start == 43210 && all.at[1].value == -1000);
    assert_true(all.at[2].value == value_at(VALUES - 1));
    item_list few = visit(1, (struct trace_window){20005, 20015, 0});
    assert_int_equal(few.count, 2);
    assert_true(few.at[0].value == value_at(2000) && few.at[1].value == value_at(2001));
    free(all.at);
    free(few.at);
}

static void in_order_each_call_comes_before_those_inside_it(void **state)
{
    item_list items = {NULL, 0, 0};
    uint64_t ends[DEPTHS + 2] = {UINT64_MAX};
    uint64_t busy = 0;
    assert_true(trace_visit_in_order(made.trace.tracks.at,
                                     (struct trace_visitor){keep_item, &items}, &error));
    assert_int_equal(items.count, made.calls.count);
    for (uint32_t i = 0; i < items.count; i++) {
        assert_true(i == 0 || items.at[i].start > items.at[i - 1].start);
        assert_true(items.at[i].end <= ends[items.at[i].depth]);
        ends[items.at[i].depth + 1] = items.at[i].end;
        busy += items.at[i].busy * items.at[i].depth -
                (made.calls.at[i].end - made.calls.at[i].start) * made.calls.at[i].depth;
    }
    assert_int_equal(busy, 0);
    free(items.at);
}

static void a_search_finds_texts_in_any_case_and_numbers(void **state)
{
    const struct entry *call = &made.calls.at[CALLS / 2];
    while (call->label == 0)
        call++;
    char texts[3][32] = {"", "", "item"};
    sprintf(texts[0], "ITEM %u.", call->label);
    sprintf(texts[1], "%u", call->label);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct trace_finds finds = {0};
        assert_true(
            trace_search(&made.trace, texts[i], i == 2 ? call->start : 0, 5, &finds, &error));
        assert_int_equal(finds.found.count, i == 2 ? 5 : 1);
        assert_int_equal(finds.found.at[0].item.start, call->start);
        assert_int_equal(finds.found.at[0].item.label->value, call->label);
        trace_finds_free(&finds);
    }
}

static void the_slowest_calls_of_a_zone_come_in_order(void **state)
{
    const struct profile_thread *thread = made.profile.threads.at;
    uint32_t zone = profile_zone_of_step(thread, made.calls.at[0].step);
    struct trace_finds finds = {0};
    assert_true(trace_slowest(&made.trace, zone, 20, &finds, &error));
    assert_int_equal(finds.found.count, 20);
    for (uint32_t rank = 0; rank < finds.found.count; rank++) {
        uint64_t length = finds.found.at[rank].item.busy;
        uint32_t slower = 0;
        uint32_t as_slow = 0;
        for (const struct entry *call = made.calls.at; call < made.calls.at + made.calls.count;
             call++) {
            bool counts = !call->is_wait && profile_zone_of_step(thread, call->step) == zone;
            slower += counts && call->end - call->start > length;
            as_slow += counts && call->end - call->start == length;
        }
        assert_in_range(rank, slower, slower + as_slow - 1);
    }
    trace_finds_free(&finds);
}

static void a_stretch_has_the_time_and_the_waits_of_each_path(void **state)
{
    const struct profile_thread *thread = made.profile.threads.at;
    for (int round = 0; round < 10; round++) {
        uint64_t from = random_below(made.now / 4);
        uint64_t to = from + (made.now >> round) / 4 * 3;
        uint64_t(*expected)[WALL + 1] = calloc(thread->steps.count, sizeof *expected);
        for (const struct entry *call = made.calls.at; call < made.calls.at + made.calls.count;
             call++) {
            uint64_t ticks = ticks_since(smaller_of(call->end, to), larger_of(call->start, from));
            expected[call->step][call->is_wait ? WAIT : WALL] += ticks;
            expected[thread->steps.at[call->step].from][WALL] -= call->is_wait ? 0 : ticks;
        }
        struct profile stretch;
        assert_true(trace_stretch(&made.trace, &made.profile, from, to, &stretch, &error));
        for (uint32_t i = 1; i < thread->steps.count; i++) {
            expected[i][CPU] = expected[i][WALL] - expected[i][WAIT];
            assert_memory_equal(step_figures(stretch.threads.at, i), expected[i], sizeof *expected);
        }
        trace_stretch_free(&stretch);
        free(expected);
    }
}

static void the_whole_of_a_recursive_run_as_a_stretch_has_its_sums(void **state)
{
    struct profile profile = {0};
    struct profile stretch;
    struct trace trace = {0};
    struct summary whole = {0};
    struct summary part = {0};
    assert_true(source_read(SAMPLES "/trace-v1.lapse", (struct source_options){.trace = &trace},
                            &profile, &error));
    assert_true(trace_stretch(&trace, &profile, trace.start, trace.end, &stretch, &error));
    assert_true(summary_build(&whole, &profile, 0, 1) && summary_build(&part, &stretch, 0, 1));
    assert_int_equal(part.nodes.count, whole.nodes.count);
    for (uint32_t i = 0; i < whole.nodes.count; i++) {
        assert_int_equal(part.nodes.at[i].figures.calls, whole.nodes.at[i].figures.calls);
        assert_int_equal(part.nodes.at[i].figures.self, whole.nodes.at[i].figures.self);
        assert_int_equal(part.nodes.at[i].figures.total, whole.nodes.at[i].figures.total);
    }
    summary_free(&whole);
    summary_free(&part);
    trace_stretch_free(&stretch);
    trace_free(&trace);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_has_exactly_the_calls_that_touch_it),
        cmocka_unit_test(merging_keeps_counts_and_times_and_every_large_call),
        cmocka_unit_test(a_counter_keeps_its_extremes_and_the_value_before_the_window),
        cmocka_unit_test(in_order_each_call_comes_before_those_inside_it),
        cmocka_unit_test(a_search_finds_texts_in_any_case_and_numbers),
        cmocka_unit_test(the_slowest_calls_of_a_zone_come_in_order),
        cmocka_unit_test(a_stretch_has_the_time_and_the_waits_of_each_path),
        cmocka_unit_test(the_whole_of_a_recursive_run_as_a_stretch_has_its_sums),
    };
    return cmocka_run_group_tests(tests, make_trace, free_trace);
}
