/* A short function's returns reach the hot path, although the way to the general one takes long. */
#include "record/events/hot_functions.h"
#include "record/process/joining.h"
#include "support.h"

enum { CALLS = 1000, BODY_TICKS = 20, DETOUR_TICKS = 1000, SKIPPED = 77 };

uint64_t fake_counter = 1000000;

static bool returns_on_hot_path(const struct module *module)
{
    uintptr_t slot = (uintptr_t)__builtin_frame_address(0);
    function_enter(module, 0, module->base, slot, 0);
    fake_counter += BODY_TICKS;
    if (hot_start(this_recorder, slot) &&
        hot_finish(this_recorder, hot_leave_function(this_recorder, slot)))
        return true;
    fake_counter += DETOUR_TICKS;
    function_leave(slot, 0);
    return false;
}

static void the_detour_is_not_taken_for_ever(void **state)
{
    struct os_module loaded;
    assert_true(os_find_module((uintptr_t)returns_on_hot_path, &loaded));
    const struct module *module = modules_register(anchor_get(), &loaded);
    int hot = 0;
    for (int i = 0; i < CALLS; i++)
        hot += returns_on_hot_path(module);
    assert_in_range(hot, CALLS * 9 / 10, CALLS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_detour_is_not_taken_for_ever)};
    return anchor_get()->counter_is_usable ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}
