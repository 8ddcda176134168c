#include "api/own_profile.h"

#include "os/floats.h"
#include "record/events/event.h"
#include "record/names/modules.h"
#include "record/process/joining.h"
#include "record/process/recorders.h"
#include "record/stack/timekeeper.h"
#include "view/text_report.h"

#include <errno.h>
#include <string.h>

struct recorder *own_profile_start_event(const struct anchor *anchor, uintptr_t stack_pointer)
{
    bool needs_record = recorder_is_bound(this_recorder) || !anchor_has_profile(anchor);
    struct recorder *recorder = needs_record ? event_start(stack_pointer, NULL) : NULL;
    if (recorder)
        timekeeper_settle(recorder);
    return recorder;
}

struct anchor *own_profile_settle(void)
{
    struct anchor *anchor = anchor_get();
    if (!anchor)
        return NULL;
    struct recorder *recorder = own_profile_start_event(anchor, CALLER_STACK());
    if (recorder) {
        warn_of_withheld_message(recorder);
        event_finish(recorder);
    }
    if (!anchor_has_profile(anchor))
        return NULL;
    recorders_sweep(anchor);
    return anchor;
}

static void name_exported_code(struct profile *profile, struct profile_zone *zone)
{
    struct text module = profile->texts.at[zone->module];
    const char *symbol = modules_symbol(anchor_get(), module.bytes, module.length, zone->offset);
    if (symbol)
        zone->name = profile_add_text(profile, symbol, strlen(symbol));
}

struct reading own_profile_reading(const struct anchor *anchor)
{
    return (struct reading){.is_running = true,
                            .knows_now = true,
                            .now = clock_moment(&anchor->clock),
                            .pid_here = os_pid(),
                            .thread_cpu_ns = os_other_thread_cpu_ns,
                            .name_code = name_exported_code};
}

int own_profile_read(struct profile *profile)
{
    struct anchor *anchor = own_profile_settle();
    if (!anchor)
        return ENOMEM;
    struct reading reading = own_profile_reading(anchor);
    reading.keeps_timelines = true;
    enum read_result result =
        profile_read(profile, anchor->region.shared.memory, anchor->region.capacity, &reading);
    return result == READ_OK ? 0 : result == READ_NO_MEMORY ? ENOMEM : EIO;
}

static bool has_unnamed_code(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->zones.count; i++)
        if (profile->zones.at[i].module != NO_INDEX &&
            strstr(profile_zone_name(profile, i).bytes, "+0x"))
            return true;
    return false;
}

static bool write_own_report(FILE *to, const void *context)
{
    const struct report *report = context;
    bool succeeded = text_report_write(to, report);
    if (has_unnamed_code(report->profile))
        fputs("\nFunctions that are not exported are shown by offset. `lapse run` names them.\n",
              to);
    return succeeded;
}

int own_profile_print(FILE *to)
{
    const struct report_options options = {.by_thread = false};
    struct profile profile = {0};
    struct report report = {0};
    HOLD_FLOATS();
    int error = own_profile_read(&profile);
    if (error == 0)
        error = report_build(&report, &profile, &options)
                    ? os_print_at_once(to, write_own_report, &report)
                    : ENOMEM;
    report_free(&report);
    profile_free(&profile);
    return error;
}
