#include "record/stack/echo.h"

#include "record/stack/thread_clock.h"
#include "record/state/rate.h"
#include "record/warnings.h"
#include "text/quantity.h"
#include "text/safe_text.h"

bool echo_matches(const struct anchor *anchor, const struct name *zone)
{
    return anchor->settings.echo[0] && zone->kind != ZONE_BUILT_IN &&
           os_matches_glob(anchor->settings.echo, zone->text);
}

/* The first call is its own average. The bits are kept inverted, so that 0 can mean none. */
static double update_average(struct name *zone, double weight, double ns)
{
    uint32_t inverted = load_relaxed(&zone->average);
    union {
        uint32_t bits;
        float ns;
    } average;
    do {
        average.bits = ~inverted;
        average.ns = (float)(inverted ? weight * ns + (1 - weight) * average.ns : ns);
    } while (!compare_and_swap(&zone->average, &inverted, ~average.bits));
    return average.ns;
}

void echo_zone(struct recorder *recorder, struct name *zone, uint64_t ticks, size_t depth)
{
    enum { DEEPEST_INDENT = 40 };
    struct anchor *anchor = recorder->anchor;
    char thread[REGION_THREAD_NAME_SIZE];
    char name[512];
    char line[1024];
    double ns = (double)ticks * rate_ns_in_tick(anchor);
    const char *unit = region_header(&anchor->region)->facts.unit;
    double weight = anchor->settings.echo_weight;
    safe_text_into(thread, sizeof thread, text_of_string(recorder->owner.name), KEEP_NO_CONTROLS);
    safe_text_into(name, sizeof name, (struct text){zone->text, zone->length}, KEEP_NO_CONTROLS);
    if (zone->kind == ZONE_CODE && zone->length == 0)
        snprintf(name, sizeof name, "+0x%x", (unsigned)zone->line);
    int length =
        snprintf(line, sizeof line, "[%s %u] %*s%s: %s%s%s\n", thread, recorder->os_thread.tid,
                 2 * (int)smaller_of(depth, DEEPEST_INDENT), "", name,
                 quantity_with_unit(ns, unit).text, weight > 0 ? ", average " : "",
                 weight > 0 ? quantity_with_unit(update_average(zone, weight, ns), unit).text : "");
    const struct echo_sink *sink = load_acquire(&anchor->sink);
    recorder->event.is_calling_back = true;
    if (sink) {
        line[length - 1] = '\0';
        sink->write(line, sink->context);
    } else if (os_stream_is_replaced(stderr) && echo_matches(anchor, zone)) {
        warn_for_process(anchor, WARNING_OUTPUT_WITHHELD);
    } else {
        os_print_line(line, (size_t)length);
    }
    recorder->event.is_calling_back = false;
    thread_clock_hold_back(recorder, thread_clock_since_event(recorder));
}
