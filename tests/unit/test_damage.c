/* Whatever is done to a profile's bytes, it is refused or reported, and nothing crashes. */
#include "reseal.h"
#include "support.h"

#include "api/own_profile.h"
#include "profile/read.h"
#include "view/text_report.h"

#include <stdlib.h>
#include <unistd.h>

enum { DAMAGED_COPIES = 4000 };

struct bytes {
    char *at;
    size_t size;
};

static struct bytes live, saved;

static void walk(int depth)
{
    LAPSE_ZONE_BYTES("walk", 10);
    LAPSE_BEGIN("left open");
    if (depth > 0)
        walk(depth - 1);
}

static int make_samples(void **state)
{
    char path[] = "damage-XXXXXX";
    LAPSE_BEGIN("outer");
    walk(3);
    for (int frame = 0; frame < 20; frame++) {
        walk(frame % 2);
        LAPSE_COUNTER("frame", frame);
        LAPSE_FRAME();
    }
    close(mkstemp(path));
    if (lapse_save(path) != 0)
        return -1;
    FILE *file = fopen(path, "rb");
    saved.at = malloc(1 << 16);
    saved.size = fread(saved.at, 1, 1 << 16, file);
    fclose(file);
    const struct region *region = &own_profile_settle()->region;
    live = (struct bytes){region->shared.memory, region_header(region)->used};
    return unlink(path);
}

/* The copy has exactly its size, so that a sanitizer sees any read past it. */
static enum read_result read_and_report(struct bytes sample, uint64_t *seed, uint32_t changes)
{
    uint32_t *words = malloc(sample.size + (sample.size == 0));
    memcpy(words, sample.at, sample.size);
    while (changes > 0) {
        uint32_t *word = &words[random_below(seed, (uint32_t)sample.size / 4)];
        const uint32_t values[] = {0, UINT32_MAX, *word + 64, *word ^ 1u << random_below(seed, 32),
                                   words[random_below(seed, (uint32_t)sample.size / 4)]};
        changes -= *word != 0;
        *word = *word != 0 ? values[random_below(seed, COUNT_OF(values))] : 0;
    }
    reseal(words, sample.size);
    struct profile profile = {0};
    enum read_result result = profile_read(&profile, words, sample.size, &(struct reading){0});
    FILE *nowhere = fopen("/dev/null", "w");
    for (int view = VIEW_FLAT; result == READ_OK && view <= VIEW_GRAPH; view++) {
        struct report report;
        bool has_frames = profile.processes.at[0].history.frames.count > 0;
        struct report_options options = {.query.view = view,
                                         .span = has_frames ? view : SPAN_WHOLE_RUN,
                                         .smoothing = SMOOTHING_FAST};
        assert_true(report_build(&report, &profile, &options));
        assert_true(text_report_write(nowhere, &report));
        report_free(&report);
    }
    assert_int_equal(profile.processes.count, result == READ_OK);
    fclose(nowhere);
    profile_free(&profile);
    free(words);
    return result;
}

static void every_cut_is_called_truncated(void **state)
{
    assert_int_equal(read_and_report((struct bytes){saved.at, 0}, NULL, 0), READ_EMPTY);
    for (size_t size = 1; size < saved.size; size++)
        assert_int_equal(read_and_report((struct bytes){saved.at, size}, NULL, 0), READ_TRUNCATED);
    assert_int_equal(read_and_report(saved, NULL, 0), READ_OK);
    assert_int_equal(read_and_report((struct bytes){live.at, live.size - 1}, NULL, 0),
                     READ_TRUNCATED);
    assert_int_equal(read_and_report(live, NULL, 0), READ_OK);
}

static void random_damage_is_refused_or_reported(void **state)
{
    uint64_t seed = 1;
    int refused = 0;
    for (int i = 0; i < DAMAGED_COPIES; i++)
        refused +=
            read_and_report(i % 2 ? live : saved, &seed, 1 + random_below(&seed, 3)) != READ_OK;
    assert_in_range(refused, DAMAGED_COPIES / 10, DAMAGED_COPIES - 1);
}

static void every_flipped_bit_of_a_saved_profile_is_noticed(void **state)
{
    unsigned char *bytes = (unsigned char *)saved.at;
    for (size_t bit = 0; bit < saved.size * 8; bit++) {
        struct profile profile = {0};
        bytes[bit / 8] ^= 1u << bit % 8;
        assert_int_not_equal(profile_read(&profile, bytes, saved.size, &(struct reading){0}),
                             READ_OK);
        bytes[bit / 8] ^= 1u << bit % 8;
        profile_free(&profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_is_called_truncated),
        cmocka_unit_test(every_flipped_bit_of_a_saved_profile_is_noticed),
        cmocka_unit_test(random_damage_is_refused_or_reported),
    };
    return cmocka_run_group_tests(tests, make_samples, NULL);
}
