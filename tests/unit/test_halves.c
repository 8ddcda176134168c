/* A reader never sees half of a 64-bit figure, which a 32-bit machine could write in two steps. */
#include "support.h"

#include "api/own_profile.h"
#include "profile/reader.h"

#include <pthread.h>

/* Every multiple of it has equal halves, and a torn one has not. */
#define BOTH_HALVES UINT64_C(0x100000001)

enum { READINGS = 2000, LOOKS = 2000, MOST_CALLS = 1 << 28 };

static uint64_t now;
static bool must_stop;

static uint64_t read_now(void)
{
    return load_relaxed(&now);
}

static void *write_both_halves(void *unused)
{
    for (int call = 0; call < MOST_CALLS && !load_relaxed(&must_stop); call++) {
        LAPSE_ZONE_BYTES("wide", BOTH_HALVES);
        add_alone(&now, BOTH_HALVES);
        /* A count of bytes is the cheapest store, and so the likeliest to be caught midway. */
        for (int i = 0; i < 7; i++)
            LAPSE_BYTES(BOTH_HALVES);
    }
    return unused;
}

/* A whole reading looks at each figure once, which is too seldom to catch a rare tear. */
static void stare_at(const struct region_step *step)
{
    for (int look = 0; look < LOOKS; look++) {
        uint64_t bytes = READ_FIELD(step, bytes);
        assert_int_equal(bytes >> 32, (uint32_t)bytes);
    }
}

static void times_and_bytes_are_read_whole(void **state)
{
    pthread_t writer;
    uint64_t bytes = 0;
    struct anchor *anchor = own_profile_settle();
    assert_int_equal(pthread_create(&writer, NULL, write_both_halves, NULL), 0);
    for (int readings = 0; readings < READINGS; readings += bytes != 0) {
        struct profile profile = {0};
        struct reading reading = own_profile_reading(anchor);
        assert_int_equal(
            profile_read(&profile, anchor->region.shared.memory, anchor->region.capacity, &reading),
            READ_OK);
        for (uint32_t at = 0; at < profile.threads.count; at++) {
            const struct profile_thread *thread = &profile.threads.at[at];
            for (uint32_t i = 0; i < thread->steps.count; i++) {
                assert_int_equal(step_figures(thread, i)[COLUMN_BYTES] % BOTH_HALVES, 0);
                assert_int_equal(step_figures(thread, i)[COLUMN_TICKS] % BOTH_HALVES, 0);
                stare_at(REGION_AT(region_step, anchor->region.shared.memory,
                                   thread->steps.at[i].offset));
                bytes = larger_of(bytes, step_figures(thread, i)[COLUMN_BYTES]);
            }
        }
        profile_free(&profile);
    }
    store_relaxed(&must_stop, true);
    pthread_join(writer, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(times_and_bytes_are_read_whole)};
    lapse_use_clock(read_now, NS_PER_SECOND);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
