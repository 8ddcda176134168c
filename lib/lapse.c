/*
 * The whole lapse library as one unit. Compile it with lapse.h on the include path; it needs only
 * libc. SPDX-License-Identifier: MIT
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#if __SIZEOF_POINTER__ == 4 && !defined(_FILE_OFFSET_BITS)
#define _FILE_OFFSET_BITS 64
#endif
#define LAPSE_ONE_UNIT

#include "lapse.h"

/* `lapse cc` links a copy of its own, without hooks in it. */
#if LAPSE_ENABLED && (!defined(LAPSE_INSTRUMENTED) || defined(LAPSE_FOR_HOOKS))

#include "text/duration.c"
#include "text/quantity.c"
#include "text/safe_text.c"

#include "region/control.c"
#include "region/moments.c"
#include "region/region.c"

#include "clock/clock.c"
#include "clock/cycles.c"
#include "clock/tick.c"

#include "record/events/event.c"
#include "record/events/fork.c"
#include "record/events/functions.c"
#include "record/events/marks.c"
#include "record/events/zones.c"
#include "record/frames/counters.c"
#include "record/frames/frames.c"
#include "record/frames/history.c"
#include "record/frames/sets.c"
#include "record/names/modules.c"
#include "record/names/names.c"
#include "record/names/signature.c"
#include "record/process/cost.c"
#include "record/process/fibers.c"
#include "record/process/joining.c"
#include "record/process/own_ticker.c"
#include "record/process/recorders.c"
#include "record/process/start.c"
#include "record/process/threads.c"
#include "record/settings/rank.c"
#include "record/settings/settings.c"
#include "record/settings/slow_rules.c"
#include "record/stack/durations.c"
#include "record/stack/echo.c"
#include "record/stack/ends.c"
#include "record/stack/saved_stack.c"
#include "record/stack/stack.c"
#include "record/stack/step_table.c"
#include "record/stack/steps.c"
#include "record/stack/thread_clock.c"
#include "record/stack/timekeeper.c"
#include "record/state/rate.c"
#include "record/state/recorder.c"
#include "record/state/room.c"
#include "record/timeline/ring.c"
#include "record/timeline/slow_calls.c"
#include "record/timeline/timeline.c"
#include "record/warnings.c"

#include "profile/containers.c"
#include "profile/history.c"
#include "profile/labels.c"
#include "profile/measure.c"
#include "profile/profile.c"
#include "profile/rate.c"
#include "profile/read.c"
#include "profile/read_findings.c"
#include "profile/read_sections.c"
#include "profile/read_tables.c"
#include "profile/read_thread.c"
#include "profile/read_timeline.c"
#include "profile/reader.c"
#include "profile/subtract.c"
#include "profile/write.c"

#include "view/columns.c"
#include "view/counters.c"
#include "view/counts.c"
#include "view/follower.c"
#include "view/locks.c"
#include "view/notices.c"
#include "view/percentiles.c"
#include "view/playback.c"
#include "view/pmu_advice.c"
#include "view/report.c"
#include "view/rows.c"
#include "view/seconds.c"
#include "view/sheet.c"
#include "view/summary.c"
#include "view/summary_build.c"
#include "view/text_report.c"
#include "view/thread_frames.c"
#include "view/uncounted.c"
#include "view/viewer.c"
#include "view/zone_cost.c"
#include "view/zone_labels.c"

#include "api/clone.c"
#include "api/lifecycle.c"
#include "api/own_profile.c"

#ifndef LAPSE_FOR_HOOKS
#include "api/control.c"
#include "api/fibers.c"
#include "api/jit.c"
#include "api/marks.c"
#include "api/output.c"
#include "api/pools.c"
#include "api/tracy.c"
#include "api/view.c"
#include "api/zones.c"

#include "arch/aarch64/probes.c"
#include "arch/armv7/probes.c"
#include "arch/x86_64/probes.c"
#include "os/linux/perf_map.c"
#include "record/process/named_fibers.c"
#endif

/* The systems come last, so that their headers' macros reach no other file. */
#include "os/message.c"

#ifdef _WIN32
#include "os/windows/files.c"
#include "os/windows/glob.c"
#include "os/windows/memory.c"
#include "os/windows/process.c"
#include "os/windows/threads.c"
#include "os/windows/time.c"
#else
#include "os/posix/files.c"
#include "os/posix/links.c"
#include "os/posix/memory.c"
#include "os/posix/process.c"
#include "os/posix/signals.c"
#include "os/posix/threads.c"
#include "os/posix/time.c"
#ifdef __linux__
#include "os/linux/memory.c"
#include "os/linux/modules.c"
#include "os/linux/pmu.c"
#include "os/linux/process.c"
#include "os/linux/time.c"
#elif defined(__APPLE__) || defined(__FreeBSD__)
#include "os/bsd/memory.c"
#include "os/bsd/process.c"
#include "os/bsd/time.c"
#else
#error "lapse has no port to this system; build with -DLAPSE_ENABLED=0"
#endif
#endif

#endif
