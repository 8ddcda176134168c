#include "formats/metrics.h"

#include "analysis/series.h"
#include "formats/json.h"
#include "os/os.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum applies_to { OF_CALLS, OF_TIME, OF_OTHER_UNITS, OF_BYTES };

struct scrape;

struct family {
    const char *name;
    const char *type;
    const char *help;
    void (*write)(struct scrape *scrape);
    size_t figure; /* its offset in struct figures */
    enum applies_to measure;
};

struct scrape {
    FILE *to;
    const struct high_marks *old_marks;
    struct high_marks marks;
    const struct family *family;
    const struct series_process *listed;
    bool failed;
};

/*
 * Prometheus takes any fall for a restart from zero. But a live reading is no snapshot, and the
 * clock's rate is measured anew each time, so a sum may fall by a hair. Only a clear lets it.
 */
static double never_falling(struct scrape *scrape, const char *series, double value)
{
    const struct profile_process *process = scrape->listed->process;
    uint64_t key =
        hash_bytes(process->facts.identity + process->history.clears, series, strlen(series));
    uint32_t old = index_map_get(&scrape->old_marks->by_series, key);
    if (old != NO_INDEX && scrape->old_marks->values.at[old] > value)
        value = scrape->old_marks->values.at[old];
    uint32_t *index = index_map_slot(&scrape->marks.by_series, key);
    if (index && ARRAY_APPEND(scrape->marks.values, value))
        *index = scrape->marks.values.count - 1;
    else
        scrape->failed = true;
    return value;
}

/* `limit` is a bucket's, or NULL. */
static void write_sample(struct scrape *scrape, const char *suffix, const struct series_item *item,
                         const char *limit, double value)
{
    char *series = text_format("%s%s{%s%s%s%s%s%s}", scrape->family->name, suffix,
                               scrape->listed->labels, item ? "," : "", item ? item->labels : "",
                               limit ? ",le=\"" : "", limit ? limit : "", limit ? "\"" : "");
    if (!series) {
        scrape->failed = true;
        return;
    }
    if (strcmp(scrape->family->type, "gauge") != 0)
        value = never_falling(scrape, series, value);
    const char *infinity = value > 0 ? "+Inf" : "-Inf";
    fprintf(scrape->to, "%s %s\n", series,
            isnan(value)   ? "NaN"
            : isinf(value) ? infinity
                           : json_digits_of(value).text);
    free(series);
}

static void write_running(struct scrape *scrape)
{
    write_sample(scrape, "", NULL, NULL, scrape->listed->process->state == PROCESS_RUNNING);
}

static void write_recording(struct scrape *scrape)
{
    write_sample(scrape, "", NULL, NULL, !scrape->listed->process->is_paused);
}

static void write_frames(struct scrape *scrape)
{
    write_sample(scrape, "", NULL, NULL, (double)scrape->listed->process->history.count);
}

static void write_zone_figure(struct scrape *scrape)
{
    enum applies_to measure = scrape->family->measure;
    if (measure == (scrape->listed->measure->unit[0] ? OF_TIME : OF_OTHER_UNITS) ||
        (measure == OF_CALLS && measure_column(scrape->listed->process, CALLS_NAME) == NO_INDEX))
        return;
    bool shows_counts = scrape->listed->measure->known & KNOWN_IN_PART;
    bool is_of_calls = measure == OF_CALLS || shows_counts;
    if (shows_counts && scrape->family->figure == offsetof(struct figures, total))
        return;
    for (uint32_t i = 0; i < scrape->listed->zones.count; i++) {
        const struct series_item *zone = &scrape->listed->zones.at[i];
        uint64_t figure;
        memcpy(&figure, (const char *)&zone->figures + scrape->family->figure, sizeof figure);
        if (is_of_calls && zone->figures.lacks_calls)
            continue;
        if (measure != OF_BYTES || figure > 0)
            write_sample(scrape, "", zone, NULL,
                         (double)figure / (measure == OF_TIME ? (double)NS_PER_SECOND : 1));
    }
}

static void write_histograms(struct scrape *scrape)
{
    for (uint32_t i = 0; i < scrape->listed->zones.count; i++) {
        const struct series_item *zone = &scrape->listed->zones.at[i];
        double finished = (double)zone->calls_up_to[SERIES_BUCKETS];
        if (!zone->has_histogram)
            continue;
        for (size_t at = 0; at < SERIES_BUCKETS; at++) {
            char limit[32];
            snprintf(limit, sizeof limit, "%g",
                     (double)series_bucket_limits_ns[at] / (double)NS_PER_SECOND);
            write_sample(scrape, "_bucket", zone, limit, (double)zone->calls_up_to[at]);
        }
        write_sample(scrape, "_bucket", zone, "+Inf", finished);
        write_sample(scrape, "_sum", zone, NULL, zone->finished_ns / (double)NS_PER_SECOND);
        write_sample(scrape, "_count", zone, NULL, finished);
    }
}

static void write_counters(struct scrape *scrape)
{
    for (uint32_t i = 0; i < scrape->listed->counters.count; i++)
        write_sample(scrape, "", &scrape->listed->counters.at[i], NULL,
                     scrape->listed->counters.at[i].value);
}

#define FIGURE(name) write_zone_figure, offsetof(struct figures, name)

static const struct family families[] = {
    {"lapse_process_running", "gauge", "Whether the process still runs.", write_running, 0, 0},
    {"lapse_process_recording", "gauge", "Whether recording is on.", write_recording, 0, 0},
    {"lapse_frames_total", "counter", "Frames ended.", write_frames, 0, 0},
    {"lapse_zone_calls_total", "counter", "Times the zone was entered.", FIGURE(calls), OF_CALLS},
    {"lapse_zone_self_seconds_total", "counter", "Time as the innermost open zone.", FIGURE(self),
     OF_TIME},
    {"lapse_zone_seconds_total", "counter", "Total time: the zone and all inside it.",
     FIGURE(total), OF_TIME},
    {"lapse_zone_self_units_total", "counter", "Self cost, by a clock that counts no time.",
     FIGURE(self), OF_OTHER_UNITS},
    {"lapse_zone_units_total", "counter", "Total cost, by a clock that counts no time.",
     FIGURE(total), OF_OTHER_UNITS},
    {"lapse_zone_bytes_total", "counter", "Bytes counted in the zone.", FIGURE(bytes), OF_BYTES},
    {"lapse_zone_call_duration_seconds", "histogram", "How long finished calls took.",
     write_histograms, 0, 0},
    {"lapse_value", "gauge", "The last value given to LAPSE_COUNTER.", write_counters, 0, 0},
};

static void write_heading(FILE *to, const char *name, const char *type, const char *help)
{
    fprintf(to, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_scrape_gauge(FILE *to, const char *name, const char *help, uint64_t value)
{
    write_heading(to, name, "gauge", help);
    fprintf(to, "%s %" PRIu64 "\n", name, value);
}

bool metrics_write(FILE *to, struct metrics *metrics, const struct profile *profile,
                   uint32_t unread_files)
{
    struct series_choice choice;
    struct scrape scrape = {.to = to, .old_marks = &metrics->marks};
    scrape.failed = !series_choose(&choice, profile, metrics->most_series);
    write_scrape_gauge(to, "lapse_processes", "Processes with a profile.",
                       profile->processes.count);
    write_scrape_gauge(to, "lapse_series_dropped", "Series left out because of --max-series.",
                       choice.left_out);
    write_scrape_gauge(to, "lapse_files_unreadable", "Files of the folder that could not be read.",
                       unread_files);
    for (size_t at = 0; !scrape.failed && at < COUNT_OF(families); at++) {
        scrape.family = &families[at];
        write_heading(to, families[at].name, families[at].type, families[at].help);
        for (uint32_t i = 0; i < choice.processes.count; i++) {
            scrape.listed = &choice.processes.at[i];
            families[at].write(&scrape);
        }
    }
    series_free(&choice);
    metrics_free(metrics);
    metrics->marks = scrape.marks;
    return !scrape.failed;
}

void metrics_free(struct metrics *metrics)
{
    index_map_free(&metrics->marks.by_series);
    free(metrics->marks.values.at);
}
