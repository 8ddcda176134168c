/* What happens when a copy of the library is loaded, and when it is unloaded or the process exits.
 */
#include "api/own_profile.h"
#include "record/events/fork.h"
#include "record/process/joining.h"
#include "record/process/own_ticker.h"
#include "record/process/recorders.h"
#include "record/process/start.h"
#include "record/warnings.h"

#include <errno.h>
#include <string.h>

/* The first number open to programs: before their constructors, and after their destructors. */
#define OUTERMOST_PRIORITY 101

static struct anchor *joined_anchor;

__attribute__((constructor(OUTERMOST_PRIORITY))) static void on_load(void)
{
    int host_errno = errno;
    struct os_held_signals held;
    os_hold_signals(&held);
    os_note_streams();
    os_learn_clock_shift();
    os_on_fork(NULL, NULL, os_learn_clock_shift);
    struct anchor *anchor = joined_anchor = anchor_get();
    if (anchor) {
        if (fetch_and_add(&anchor->copies, 1) == 0 && anchor_has_profile(anchor))
            mark_profile_ended(anchor, false);
        recorders_start_watching(anchor);
        fork_install_handlers();
        own_ticker_start(anchor);
    }
    os_release_signals(&held);
    errno = host_errno;
}

static void print_exit_report(struct anchor *anchor)
{
    const char *target = anchor->settings.report;
    char child_path[OS_PATH_MAX + 16];
    FILE *stream = strcmp(target, "stderr") == 0   ? stderr
                   : strcmp(target, "stdout") == 0 ? stdout
                                                   : NULL;
    if (stream && os_stream_is_replaced(stream)) {
        warn_for_process(anchor, WARNING_OUTPUT_WITHHELD);
        os_message("the program has replaced %s, so there is no report; set LAPSE_REPORT to a path",
                   target);
        return;
    }
    /* A forked child must not overwrite its parent's report. */
    if (!stream && anchor->generations > 1 && strncmp(target, "/dev/", strlen("/dev/")) != 0) {
        snprintf(child_path, sizeof child_path, "%s.%u", target, os_pid());
        target = child_path;
    }
    /* What was written since this process began is the report of a program that it started. */
    uint64_t start_wall_ns = region_header(&anchor->region)->facts.start_wall_ns;
    FILE *to = stream ? stream : os_open_stream(target, os_file_changed_ns(target) > start_wall_ns);
    int error = to ? own_profile_print(to) : errno;
    if (to && !stream)
        fclose(to);
    if (error != 0 && error != EPIPE)
        os_message("cannot write the report to %s (%s); set LAPSE_REPORT to stderr, stdout or a "
                   "path that can be written",
                   target, os_error_text(error));
}

/* A plugin's clock and sink go away with it, and the anchor stays. */
static void forget_callbacks(struct anchor *anchor, bool is_last_copy)
{
    struct clock *clock = &anchor->clock;
    const struct echo_sink *sink = load_acquire(&anchor->sink);
    bool forgets_all = is_last_copy && os_unloads_with_library((uintptr_t)forget_callbacks);
    if (sink && (forgets_all || os_unloads_with_library((uintptr_t)sink->write)))
        store_release(&anchor->sink, NULL);
    if (clock->read_supplied &&
        (forgets_all || os_unloads_with_library((uintptr_t)clock->read_supplied))) {
        store_relaxed(&clock->last_supplied, clock_read(clock));
        store_release(&clock->read_supplied, NULL);
    }
}

__attribute__((destructor(OUTERMOST_PRIORITY))) static void on_unload(void)
{
    struct anchor *anchor = joined_anchor;
    if (!anchor)
        return;
    int host_errno = errno;
    /* A cancellation here would end one thread in the middle of exit or dlclose. */
    struct os_held_signals held;
    os_hold_write_signals(&held);
    own_ticker_stop(anchor);
    bool is_last_copy = fetch_and_add(&anchor->copies, UINT32_MAX) == 1;
    if (is_last_copy) {
        if (!anchor_is_settled(anchor))
            settings_read_environment(&anchor->settings);
        bool wants_report = anchor->settings.report[0] != '\0';
        if ((wants_report || anchor_has_profile(anchor)) && own_profile_settle()) {
            mark_profile_ended(anchor, true);
            if (wants_report)
                print_exit_report(anchor);
        }
    }
    recorders_stop_watching(anchor);
    forget_callbacks(anchor, is_last_copy);
    os_release_write_signals(&held);
    errno = host_errno;
}
