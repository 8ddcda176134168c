/* The web view as one file: its page, and every document that the page may ask for. */
#include "formats/export.h"
#include "formats/web/documents.h"
#include "formats/web/page.h"
#include "profile/arithmetic.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

/*
 * Every frame of every thread could take gigabytes and minutes. Listings, further measures, single
 * threads and frames stop at these limits, and the page says so when it is asked for one that it
 * lacks.
 */
enum { MOST_PACKED_BYTES = 24 << 20, MOST_STEPS_VISITED = 30 * 1000 * 1000 };
/* Beyond this many items, a trace's short calls are merged, and the page says so. */
enum { MOST_TRACED_ITEMS = 1000 * 1000 };

struct packer {
    FILE *to;
    struct web_subject *subject;
    uint64_t packed_bytes;
    uint64_t steps_visited;
    bool failed;
};

typedef void part_packer(struct packer *packer, struct web_query query);

struct frame_rank {
    uint64_t ticks;
    uint64_t number;
};

/* Its letters cannot end the element that holds them, whatever the names in the profile. */
static void put_base64(FILE *to, const unsigned char *bytes, size_t size)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(at + i <= size ? letters[group >> (18 - 6 * i) & 63] : '=', to);
    }
}

static void pack_document(struct packer *packer, const char *name, struct web_query query)
{
    char key[112];
    char *bytes = NULL;
    size_t size = 0;
    int length = snprintf(key, sizeof key, "%s/%u/%u/%" PRIu64 "/%u", name, query.first_thread,
                          query.thread_count, query.item, query.measure);
    if (query.frame_set > 0)
        snprintf(key + length, sizeof key - (size_t)length, ";frames=%" PRIu64, query.frame_set);
    FILE *memory = open_memstream(&bytes, &size);
    bool is_written = memory && web_write_document(memory, packer->subject, key) == WEB_WRITTEN;
    is_written &= memory && fclose(memory) == 0;
    uLongf packed_size = compressBound(size);
    unsigned char *packed = is_written ? malloc(packed_size) : NULL;
    if (packed && compress2(packed, &packed_size, (unsigned char *)bytes, size, 4) == Z_OK) {
        fprintf(packer->to, "<script type=\"application/octet-stream\" id=\"%s\">", key);
        put_base64(packer->to, packed, packed_size);
        fputs("</script>\n", packer->to);
        packer->packed_bytes += packed_size;
    } else {
        packer->failed = true;
    }
    free(packed);
    free(bytes);
    for (uint32_t i = 0; i < query.thread_count; i++)
        packer->steps_visited +=
            packer->subject->profile->threads.at[query.first_thread + i].steps.count;
}

static bool has_room(const struct packer *packer)
{
    return !packer->failed && packer->packed_bytes < MOST_PACKED_BYTES &&
           packer->steps_visited < MOST_STEPS_VISITED;
}

static bool has_tracks(const struct packer *packer, struct web_query query)
{
    return web_measure(packer->subject->profile, query.measure)->known & KNOWN_ON_TRACKS;
}

static struct web_query query_of(uint32_t first_thread, uint32_t thread_count, uint64_t item,
                                 uint32_t measure)
{
    return (struct web_query){.first_thread = first_thread,
                              .thread_count = thread_count,
                              .item = item,
                              .measure = measure};
}

/* LAPSE_FRAME's set, and each named one that the threads' processes have. */
static void pack_each_frame_set(struct packer *packer, struct web_query query, part_packer *pack)
{
    const struct profile *profile = packer->subject->profile;
    pack(packer, query);
    if (query.thread_count == 0)
        return;
    const uint32_t last = profile->threads.at[query.first_thread + query.thread_count - 1].process;
    for (uint32_t at = profile->threads.at[query.first_thread].process; at <= last; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->frame_sets.count; i++) {
            query.frame_set = web_frame_set_id(&process->frame_sets.at[i]);
            if (web_process_with_frames(profile, query) == process)
                pack(packer, query);
        }
    }
}

static void pack_bars_of_frames(struct packer *packer, struct web_query query)
{
    pack_document(packer, "frames", query);
}

static void pack_whole_run(struct packer *packer, struct web_query query)
{
    const struct profile *profile = packer->subject->profile;
    pack_document(packer, "figures", query);
    if (query.thread_count == profile->threads.count)
        pack_document(packer, "run", query);
    if (has_tracks(packer, query)) {
        pack_document(packer, "durations", query);
        pack_each_frame_set(packer, query, pack_bars_of_frames);
    }
}

static int slowest_frame_first(const void *left, const void *right)
{
    const struct frame_rank *a = left;
    const struct frame_rank *b = right;
    return a->ticks != b->ticks ? compare_numbers(b->ticks, a->ticks)
                                : compare_numbers(a->number, b->number);
}

static void pack_frames_of_set(struct packer *packer, struct web_query query)
{
    struct frame_rank ranks[REGION_FRAMES_KEPT];
    if (query.thread_count == 0 || !has_tracks(packer, query))
        return;
    const struct history *history =
        web_history(web_process_with_frames(packer->subject->profile, query), query.frame_set);
    size_t count = (size_t)smaller_of(history->frames.count, COUNT_OF(ranks));
    for (size_t i = 0; i < count; i++)
        ranks[i] = (struct frame_rank){history->frames.at[i].ticks, web_first_frame(history) + i};
    qsort(ranks, count, sizeof *ranks, slowest_frame_first);
    for (size_t i = 0; i < count && has_room(packer); i++) {
        query.item = ranks[i].number;
        pack_document(packer, "figures", query);
    }
}

static void pack_frames(struct packer *packer, struct web_query query)
{
    pack_each_frame_set(packer, query, pack_frames_of_set);
}

/* Each process and each thread, but for those that are the same threads as a wider choice. */
static void pack_each_part(struct packer *packer, uint32_t measure, part_packer *pack)
{
    const struct profile *profile = packer->subject->profile;
    for (uint32_t i = 0; i < profile->processes.count && has_room(packer); i++) {
        const struct profile_process *process = &profile->processes.at[i];
        if (process->thread_count < profile->threads.count)
            pack(packer, query_of(process->first_thread, process->thread_count, 0, measure));
    }
    for (uint32_t i = 0; i < profile->threads.count && has_room(packer); i++)
        if (profile->processes.at[profile->threads.at[i].process].thread_count > 1)
            pack(packer, query_of(i, 1, 0, measure));
}

static void pack_slow_calls(struct packer *packer, struct web_query all)
{
    const struct profile *profile = packer->subject->profile;
    for (uint32_t at = 0; has_tracks(packer, all) && at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->timelines.count && has_room(packer); i++) {
            uint32_t thread = process->first_thread + process->timelines.at[i].thread;
            if (process->timelines.at[i].is_slow_call)
                pack_document(packer, "slow-call", query_of(thread, 1, i + 1, all.measure));
        }
    }
}

static void pack_details(struct packer *packer, struct web_query all)
{
    const struct profile *profile = packer->subject->profile;
    pack_slow_calls(packer, all);
    for (uint32_t i = 0; i < profile->processes.count && has_room(packer); i++)
        pack_document(packer, "run", query_of(0, 0, i + 1, all.measure));
    pack_each_part(packer, all.measure, pack_whole_run);
    pack_frames(packer, all);
    pack_each_part(packer, all.measure, pack_frames);
}

static void pack_other_measures(struct packer *packer, struct web_query first, part_packer *pack)
{
    for (uint32_t i = 0; i < web_measure_count(packer->subject->profile) && has_room(packer); i++)
        if (i != first.measure && web_offers_measure(packer->subject, i))
            pack(packer, query_of(0, first.thread_count, 0, i));
}

/* Each runs objdump, so only the costliest functions get one. */
static void pack_listings(struct packer *packer, const struct summary *summary,
                          struct web_query query)
{
    enum { MOST_LISTINGS = 20, SMALLEST_PART = 200 };
    struct rows rows = {0};
    if (!(summary->measure.known & KNOWN_ON_LINES))
        return;
    packer->failed |= !rows_build(&rows, summary, &(struct row_query){.view = VIEW_FLAT});
    for (uint32_t i = 0; i < smaller_of(rows.list.count, MOST_LISTINGS) && has_room(packer); i++) {
        uint32_t zone = rows.list.at[i].zone;
        query.item = web_zone_id(summary, zone);
        if (summary->zones.at[zone].figures.self >= summary->whole / SMALLEST_PART)
            pack_document(packer, "listing", query);
    }
    rows_free(&rows);
}

bool html_export(FILE *to, const struct export_request *request, struct error *error)
{
    const struct profile *profile = request->report->profile;
    struct web_subject subject = web_subject_of(profile, request->baseline, request->source);
    const struct web_query all =
        query_of(0, profile->threads.count, 0,
                 (uint32_t)(profile_measure(profile) - web_measure(profile, 0)));
    struct packer packer = {.to = to, .subject = &subject};
    if (!web_page_check(error))
        return false;
    subject.may_read_code = true;
    subject.most_traced_items = subject.most_traced_columns = MOST_TRACED_ITEMS;
    subject.trace = request->trace ? request->trace : subject.trace;
    subject.error = error;
    fwrite(web_page, 1, web_page_size, to);
    pack_document(&packer, "overview", (struct web_query){0});
    pack_document(&packer, "timeline", (struct web_query){0});
    pack_document(&packer, "changes", (struct web_query){0});
    pack_whole_run(&packer, all);
    packer.packed_bytes = packer.steps_visited = 0;
    pack_listings(&packer, &request->report->whole.summary, all);
    pack_other_measures(&packer, all, pack_whole_run);
    pack_details(&packer, all);
    pack_other_measures(&packer, all, pack_details);
    return !packer.failed || (!error->cause[0] && fail_for_memory(error));
}
