/* The small pure functions: names, buckets, rates, quantities and safe text. */
#include "clock/tick.h"
#include "support.h"

#include "profile/rate.h"
#include "record/names/signature.h"
#include "record/settings/settings.h"
#include "region/histogram.h"
#include "text/quantity.h"
#include "text/safe_text.h"

#include <stdlib.h>

static void a_signature_is_cut_to_its_qualified_name(void **state)
{
    static const char *const cases[][2] = {
        {"int main()", "main"},
        {"Mesh::~Mesh()", "Mesh::~Mesh"},
        {"static const char *ns::Box::name(int) const", "ns::Box::name"},
        {"std::map<int, std::pair<int, int> >& Cache<T>::get(T) [with T = int]", "Cache<T>::get"},
        {"void Cache<void (*)(int), 2>::get() [T = void (*)(int)]", "Cache<void (*)(int), 2>::get"},
        {"bool Key::operator<(const Key&) const", "Key::operator<"},
        {"Key* Key::operator->()", "Key::operator->"},
        {"int Key::operator()(int)", "Key::operator()"},
        {"Key::operator const char*() const", "Key::operator const char*"},
        {"static void *Key::operator new[](size_t)", "Key::operator new[]"},
        {"void {anonymous}::hidden()", "{anonymous}::hidden"},
        {"void (anonymous namespace)::hidden()", "(anonymous namespace)::hidden"},
        {"main()::<lambda(int)>", "main()::<lambda(int)>"},
        {"main()::<lambda()> mutable", "main()::<lambda()>"},
        {"auto main()::(anonymous class)::operator()(int) const",
         "main()::(anonymous class)::operator()"},
        {"void Box::run() const::Local::step()", "Box::run() const::Local::step"},
        {"void (* pick(int))(char)", "pick"},
        {"decltype ((a + b)) add(A, B) [with A = int; B = int]", "add"},
        {"void operators()", "operators"},
        {"int mutable_count()", "mutable_count"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = cases[i][0];
        size_t length = strlen(text);
        char shortened[128];
        signature_shorten(&text, &length);
        snprintf(shortened, sizeof shortened, "%.*s", (int)length, text);
        assert_string_equal(shortened, cases[i][1]);
    }
}

static void a_buckets_middle_is_within_4_percent_of_any_duration(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t ticks =
            ((uint64_t)random_below(&seed, INT32_MAX) << 32 | random_below(&seed, INT32_MAX)) >>
            random_below(&seed, 63);
        assert_in_range(histogram_middle(histogram_bucket(ticks)), ticks - ticks / 25,
                        ticks + ticks / 25);
    }
    assert_int_equal(histogram_bucket(UINT64_MAX), HISTOGRAM_BUCKETS - 1);
}

static void a_rate_comes_from_the_ends_and_its_spread_from_the_stretches(void **state)
{
    struct region_moment steady[] = {{3000000, 2000000001}, {0, 1}, {1500000, 1000000001}};
    struct clock_rate rate = rate_derive(steady, COUNT_OF(steady), CLOCK_KIND_COUNTER);
    assert_int_equal(rate.ticks_per_second, 1500000);
    assert_int_equal(rate.spread_ppm, 0);
    struct region_moment wavering[] = {{0, 1}, {900000, 1000000001}, {2000000, 2000000001}};
    assert_in_range(rate_derive(wavering, COUNT_OF(wavering), CLOCK_KIND_COUNTER).spread_ppm, 99999,
                    100000);
}

static void a_suspend_changes_no_rate_wherever_it_falls(void **state)
{
    enum { COUNT = 12, STEP_NS = 50000000 };
    /* The counter runs on for 4 s, or for 5 ms, or starts again from zero. */
    const int64_t jumps[] = {12000000000, 15000000, -900000000000};
    for (size_t jump = 0; jump < COUNT_OF(jumps); jump++) {
        for (uint64_t first_after = 1; first_after < COUNT; first_after++) {
            struct region_moment moments[COUNT];
            for (uint64_t i = 0; i < COUNT; i++)
                moments[(i + 5) % COUNT] = (struct region_moment){
                    900000000000 + 3 * i * STEP_NS + (i >= first_after ? jumps[jump] : 0),
                    1 + i * STEP_NS};
            struct clock_rate rate = rate_derive(moments, COUNT, CLOCK_KIND_COUNTER);
            assert_int_equal(rate.ticks_per_second, 3000000000);
            assert_int_equal(rate.spread_ppm, 0);
            assert_int_equal(moments[COUNT - 1].os_ns, 1 + (COUNT - 1) * STEP_NS);
        }
    }
}

static void quantities_have_three_digits_and_a_unit_that_fits(void **state)
{
    assert_string_equal(quantity_time(0).text, "0 ns");
    assert_string_equal(quantity_time(999).text, "999 ns");
    assert_string_equal(quantity_time(999600).text, "1.00 ms");
    assert_string_equal(quantity_time(9996000).text, "10.0 ms");
    assert_string_equal(quantity_time(291400).text, "291 µs");
    assert_string_equal(quantity_time(7 * 24 * 3600e9).text, "168 h");
    assert_string_equal(quantity_bytes(1536).text, "1.50 KB");
    assert_string_equal(quantity_bandwidth(1 << 30).text, "1.00 GB/s");
    assert_string_equal(quantity_count(1234567).text, "1,234,567");
    assert_string_equal(quantity_number(-1234.4).text, "-1,234");
    assert_string_equal(quantity_of_counter(-1050.25).text, "-1,050.25");
    assert_string_equal(quantity_of_counter(0.1F).text, "0.1");
    assert_string_equal(quantity_of_counter(999999.99).text, "1,000,000");
    assert_string_equal(quantity_of_counter(0.001234567).text, "0.001234567");
    assert_string_equal(quantity_of_counter(__builtin_nan("")).text, "NaN");
    assert_string_equal(quantity_number(2.5).text, "2.50");
    assert_string_equal(quantity_number(0.0123).text, "0.0123");
    assert_string_equal(quantity_number(3e-9).text, "3.00e-9");
    assert_string_equal(quantity_number(1.5e300).text, "1.50e300");
    assert_string_equal(quantity_share(2, 3).text, "66.7%");
}

static void assert_safe_text(const char *raw, enum text_policy policy, const char *expected)
{
    char *safe = safe_text(text_of_string(raw), policy);
    assert_string_equal(safe, expected);
    free(safe);
}

static void text_cannot_act_on_a_terminal(void **state)
{
    assert_safe_text("計算 é", KEEP_NO_CONTROLS, "計算 é");
    assert_safe_text("a\n\033[2J\xc2\x9b", KEEP_NO_CONTROLS, "a\\n\\x1b[2J\\xc2\\x9b");
    assert_safe_text("a\n\033", KEEP_LINE_BREAKS, "a\n\\x1b");
    assert_safe_text("\033\xff\xc0\x80\xed\xa0\x80\xe8", KEEP_ALL_CONTROLS,
                     "\033\\xff\\xc0\\x80\\xed\\xa0\\x80\\xe8");
}

static void settings_are_read_as_people_type_them(void **state)
{
    static const struct {
        const char *text;
        uint32_t bytes;
    } sizes[] = {{"64M", 64 << 20},
                 {" 2 mb\r", 2 << 20},
                 {"1.5GiB", 3u << 29},
                 {"256k", 256 << 10},
                 {"1000000", 1000000},
                 {"64", 0},
                 {"5G", 0},
                 {"-1M", 0},
                 {"M", 0},
                 {"1,5M", 0},
                 {"99999999999999999999G", 0}};
    static struct settings settings;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        settings.memory = 0;
        assert_int_equal(settings_configure(&settings, "LAPSE_MEMORY", sizes[i].text),
                         sizes[i].bytes != 0);
        assert_int_equal(settings.memory, sizes[i].bytes);
    }
    assert_true(settings_configure(&settings, "LAPSE_CLOCK", " CPU "));
    assert_int_equal(settings.clock, CLOCK_KIND_CPU);
    assert_false(settings_configure(&settings, "LAPSE_CLOCK", "supplied"));
    assert_false(settings_configure(&settings, "LAPSE_CLOK", "os"));
}

static void a_late_tick_is_spread_over_the_ticks_after_it(void **state)
{
    const uint64_t gap = TICK_GAP_NS;
    uint64_t shown = 0;
    uint64_t now = 40 * gap;
    int ticks = 0;
    assert_int_equal(tick_catch_up(0, 2 * gap), 2 * gap);
    assert_int_equal(tick_catch_up(0, 10000 * gap), 10000 * gap);
#ifdef _WIN32
    assert_int_equal(tick_catch_up(0, 520000), 520000); /* as soon as its timers wake */
#endif
    for (; shown != now - gap; now += gap, ticks++) {
        uint64_t next = tick_catch_up(shown, now);
        assert_in_range(next - shown, 1, 5 * gap);
        assert_true(next <= now);
        shown = next;
    }
    assert_in_range(ticks, 8, 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_tick_is_spread_over_the_ticks_after_it),
        cmocka_unit_test(a_signature_is_cut_to_its_qualified_name),
        cmocka_unit_test(a_buckets_middle_is_within_4_percent_of_any_duration),
        cmocka_unit_test(a_rate_comes_from_the_ends_and_its_spread_from_the_stretches),
        cmocka_unit_test(a_suspend_changes_no_rate_wherever_it_falls),
        cmocka_unit_test(quantities_have_three_digits_and_a_unit_that_fits),
        cmocka_unit_test(text_cannot_act_on_a_terminal),
        cmocka_unit_test(settings_are_read_as_people_type_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
