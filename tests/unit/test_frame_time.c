/* The time that ending a frame takes is lapse's own, and no zone's. */
#include "support.h"

#include "api/own_profile.h"
#include "record/frames/frames.h"
#include "record/process/joining.h"

enum { SKIPPED = 77, WORK_TICKS = 10, FRAME_TICKS = 1000, FRAMES = 3 };

uint64_t fake_counter = 1000000;

/* NOLINTBEGIN(*-reserved-identifier, cert-dcl*): the linker's names */
bool __real_frames_close(struct recorder *recorder, const char *name, enum stretch stretch,
                         uint64_t now);
bool __wrap_frames_close(struct recorder *recorder, const char *name, enum stretch stretch,
                         uint64_t now);

bool __wrap_frames_close(struct recorder *recorder, const char *name, enum stretch stretch,
                         uint64_t now)
{
    fake_counter += FRAME_TICKS;
    return __real_frames_close(recorder, name, stretch, now);
}
/* NOLINTEND(*-reserved-identifier, cert-dcl*) */

static void the_zone_around_a_frame_does_not_pay_for_it(void **state)
{
    struct profile profile = {0};
    LAPSE_BEGIN("game");
    for (int frame = 0; frame < FRAMES; frame++) {
        fake_counter += WORK_TICKS;
        LAPSE_FRAME();
    }
    LAPSE_END();
    assert_int_equal(own_profile_read(&profile), 0);
    const struct profile_thread *thread = &profile.threads.at[0];
    assert_int_equal(step_figures(thread, thread->steps.count - 1)[COLUMN_TICKS],
                     FRAMES * WORK_TICKS);
    assert_int_equal(thread->left_out_ticks, FRAMES * FRAME_TICKS);
    assert_int_equal(profile.processes.at[0].history.frames.at[1].ticks, WORK_TICKS + FRAME_TICKS);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_zone_around_a_frame_does_not_pay_for_it)};
    return anchor_get()->counter_is_usable ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}
