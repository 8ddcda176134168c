/* Saves a profile with measures that lapse has never heard of. Usage: made_up_measure FILE N
 * [NAME], where NAME is a function that is inlined into the meeting. */
#include "cli/output.h"
#include "import/builder.h"

#include <stdlib.h>

static uint32_t add_step(struct builder *builder, uint32_t thread, uint32_t from, const char *name,
                         uint16_t flags)
{
    uint32_t zone = builder_function(
        builder, (struct function_names){
                     .name = text_of_string(name), .file = text_of_string("day.c"), .line = 1});
    return builder_step(builder, thread, from, zone, flags);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name, *unit;
        struct measure kind;
    } measures[] = {
        {"brewing", "", {.known = KNOWN_ON_PATHS | KNOWN_ON_LINES, .quality = QUALITY_SAMPLED}},
        {"coffee", "cups", {.known = KNOWN_ON_PATHS, .is_repeatable = true}},
        {"heat", "degrees", {.known = KNOWN_ON_PATHS, .is_maximum = true}},
    };
    if (count != 3 && count != 4)
        return 2;
    const uint64_t in_morning[] = {1000, 100, 60};
    const uint64_t in_meeting[] = {9000, strtoull(arguments[2], NULL, 10), 90};
    struct profile profile = {0};
    struct error error = {0};
    struct builder builder = builder_start(&profile, "kitchen");
    for (uint32_t i = 0; i < COUNT_OF(measures); i++)
        builder_add_measure(&builder, text_of_string(measures[i].name), measures[i].unit,
                            measures[i].kind);
    uint32_t process = builder_add_process(&builder, 1, text_of_string("office"));
    uint32_t thread = builder_add_thread(&builder, process, 1, text_of_string("desk"));
    uint32_t morning = add_step(&builder, thread, 0, "morning", 0);
    uint32_t meeting = add_step(&builder, thread, morning, "meeting", 0);
    for (uint32_t i = 0; i < COUNT_OF(measures); i++) {
        builder_charge_step(&builder, thread, morning, i, in_morning[i]);
        builder_charge_step(&builder, thread, meeting, i, in_meeting[i]);
        if (count == 4)
            builder_charge_step(&builder, thread,
                                add_step(&builder, thread, meeting, arguments[3], STEP_INLINED), i,
                                95);
    }
    struct profile_spot line = {.kind = SPOT_LINE,
                                .zone = builder.threads.at[thread].thread.steps.at[meeting].zone,
                                .caller = NO_INDEX,
                                .file = builder_text(&builder, text_of_string("day.c")),
                                .line = 2};
    builder_charge_spot(&builder, thread, builder_spot(&builder, thread, line), 0, in_meeting[0]);
    bool succeeded = builder_finish(&builder, "the office", &error) &&
                     output_save(&profile, arguments[1], &error);
    if (!succeeded)
        error_print(&error);
    profile_free(&profile);
    return succeeded ? 0 : 1;
}
