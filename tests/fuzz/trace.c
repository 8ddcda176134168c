/* Fuzzes the reader of traces, its questions and its exports. */
#include "exercise.h"

#include "../unit/reseal.h"
#include "formats/export.h"
#include "source/traced.h"
#include "trace/columns.h"
#include "trace/query.h"

#include <sys/mman.h>
#include <unistd.h>

static bool read_record(const uint8_t *bytes, size_t size, size_t at, struct trace_record *record)
{
    if (at + sizeof *record > size)
        return false;
    memcpy(record, bytes + at, sizeof *record);
    return record->size <= size - at - sizeof *record;
}

/* With the right checksums, so that damage to a record reaches the code behind them. */
static int file_of(const uint8_t *bytes, size_t size)
{
    int descriptor = memfd_create("input", 0);
    struct trace_record record;
    REQUIRE(write(descriptor, bytes, size) == (ssize_t)size);
    for (size_t at = sizeof(struct trace_header); read_record(bytes, size, at, &record);
         at += sizeof record + record.size) {
        record.checksum = record_checksum(&record);
        REQUIRE(pwrite(descriptor, &record, sizeof record, (off_t)at) == sizeof record);
    }
    return descriptor;
}

static void require_answer(bool is_answered, const struct error *error)
{
    REQUIRE(is_answered || (error->advice[0] != '\0' && !strstr(error->cause, "out of memory")));
}

static void check_item(void *context, const struct trace_item *item)
{
    const struct profile *profile = context;
    REQUIRE(item->zone == NO_INDEX || item->zone < profile->zones.count);
    REQUIRE(!item->label || item->label->text[item->label->length] == '\0');
}

static void ask_each_question(const struct trace *trace, struct profile *profile)
{
    const struct trace_visitor visitor = {check_item, profile};
    const uint64_t third = (trace->end - trace->start) / 3;
    const struct trace_window windows[] = {{trace->start, trace->end, third},
                                           {trace->start + third, trace->end - third, third / 99}};
    struct trace_finds finds = {0};
    struct error error = {"", ""};
    for (size_t at = 0; at < COUNT_OF(windows); at++) {
        struct profile stretch;
        struct report report;
        for (uint32_t i = 0; i < trace->tracks.count; i++)
            require_answer(trace_visit(&trace->tracks.at[i], windows[at], visitor, &error), &error);
        require_answer(
            trace_stretch(trace, profile, windows[at].from, windows[at].to, &stretch, &error),
            &error);
        REQUIRE(report_build(&report, &stretch, &(struct report_options){.query.view = VIEW_TREE}));
        report_free(&report);
        trace_stretch_free(&stretch);
    }
    require_answer(trace_search(trace, "7", third, 3, &finds, &error), &error);
    trace_finds_free(&finds);
    require_answer(trace_slowest(trace, profile->zones.count / 2, 3, &finds, &error), &error);
    trace_finds_free(&finds);
}

static void export_trace(const struct trace *trace, const struct profile *profile)
{
    FILE *nowhere = fopen("/dev/null", "w");
    struct report report;
    struct export_request request = {.report = &report, .trace = trace, .wants_timeline = true};
    struct error error = {"", ""};
    REQUIRE(nowhere && report_build(&report, profile, &(struct report_options){0}));
    REQUIRE(labels_build(&request.labels, &report.whole.summary, NULL));
    require_answer(chrome_export(nowhere, &request, &error), &error);
    require_answer(speedscope_export(nowhere, &request, &error), &error);
    labels_free(&request.labels);
    report_free(&report);
    fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct profile profile = {0};
    struct trace trace = {0};
    struct error error = {"", ""};
    /* One that is copied gets timelines in the place of its trace. */
    bool is_copied = size % 4 == 0;
    const struct source_options options = {
        .keeps_lines = true, .keeps_all_measures = true, .trace = is_copied ? NULL : &trace};
    const struct plain_file input = {file_of(bytes, size), .label = "input"};
    if (!traced_is_at(&input))
        return close(input.descriptor);
    bool is_accepted = traced_read(&input, &options, &profile, &error);
    require_answer(is_accepted, &error);
    if (is_accepted && !is_copied) {
        REQUIRE(trace_attach(&trace, &profile, &error));
        ask_each_question(&trace, &profile);
        export_trace(&trace, &profile);
    }
    trace_free(&trace);
    if (is_accepted && is_copied)
        exercise_profile(&profile, bytes, size);
    profile_free(&profile);
    return 0;
}

#if IS_FUZZING
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

/* Replaces a frame with one whose content is changed. Returns the file's new size, or 0. */
static size_t mutate_frame(uint8_t *bytes, size_t size, size_t most, size_t from, size_t to)
{
    static uint64_t content[1 << 13];
    static uint8_t frame[ZSTD_COMPRESSBOUND(sizeof content)];
    size_t length =
        ZSTD_decompress(content, sizeof content, bytes + from,
                        ZSTD_findFrameCompressedSize(bytes + from, to - from) % (to - from + 1));
    if (ZSTD_isError(length) || length == 0)
        return 0;
    LLVMFuzzerMutate((uint8_t *)content, length, length);
    reseal(content, length);
    size_t packed = ZSTD_compress(frame, sizeof frame, content, length, 1);
    if (size - (to - from) + packed > most)
        return 0;
    memmove(bytes + from + packed, bytes + to, size - to);
    memcpy(bytes + from, frame, packed);
    return size - (to - from) + packed;
}

/* Nearly any change to compressed bytes is refused, so most changes are made behind them. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    struct trace_record record;
    size_t at = 0;
    for (size_t next = sizeof(struct trace_header), count = 1;
         read_record(bytes, size, next, &record); next += sizeof record + record.size)
        at = (size_t)rand_r(&seed) % count++ == 0 ? next : at;
    unsigned part = (unsigned)rand_r(&seed) % 5;
    if (at == 0 || part == 4 || !read_record(bytes, size, at, &record))
        return LLVMFuzzerMutate(bytes, size, most);
    bool is_slot = record.kind == RECORD_SLOT;
    const uint64_t bounds[] = {0, record.outline_size,
                               (uint64_t)record.outline_size + record.sums_size, record.size};
    uint64_t from = is_slot ? sizeof(uint64_t) : bounds[part % 3];
    uint64_t to = is_slot ? record.size : bounds[part % 3 + 1];
    size_t new_size =
        part < 3 && from < to && to <= record.size
            ? mutate_frame(bytes, size, most, at + sizeof record + from, at + sizeof record + to)
            : 0;
    if (new_size == 0) {
        LLVMFuzzerMutate(bytes + at, sizeof record, sizeof record);
        return size;
    }
    record.size += (uint32_t)(new_size - size);
    record.outline_size += !is_slot && part == 0 ? (uint32_t)(new_size - size) : 0;
    record.sums_size += !is_slot && part == 1 ? (uint32_t)(new_size - size) : 0;
    memcpy(bytes + at, &record, sizeof record);
    return new_size;
}
#endif
