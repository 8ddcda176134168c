/*
 * pprof's gzipped protocol buffer: a sample for each stack.
 *
 * Messages that follow each other read as one, so it goes out in small pieces.
 */
#include "analysis/measure_sums.h"
#include "analysis/stacks.h"
#include "formats/export.h"
#include "pprof.pb-c.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { MAPPING_ID = 1 };

struct pprof_writer {
    ProtobufCBuffer buffer; /* first, so that its callback finds the rest */
    gzFile file;
    int64_t text_count;
    bool is_out_of_memory;
};

static void append_compressed(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
    gzfwrite(bytes, 1, size, ((struct pprof_writer *)buffer)->file);
}

static void write_piece(struct pprof_writer *writer, Pprof__Profile piece)
{
    piece.base.descriptor = &pprof__profile__descriptor;
    pprof__profile__pack_to_buffer(&piece, &writer->buffer);
}

/* It must be UTF-8. NULL stands for one that there was no memory for. */
static int64_t add_string(struct pprof_writer *writer, const char *string)
{
    char *text = (char *)string;
    writer->is_out_of_memory |= !string;
    write_piece(writer, (Pprof__Profile){.n_texts = 1, .texts = &text});
    return writer->text_count++;
}

static int64_t add_and_free_string(struct pprof_writer *writer, char *string)
{
    int64_t index = add_string(writer, string);
    free(string);
    return index;
}

static int64_t as_value(uint64_t figure)
{
    return (int64_t)smaller_of(figure, INT64_MAX);
}

/* The shown measure goes last, which is the default for readers that know no other rule. */
static const struct summary *sample_type(const measure_sums *sums, uint32_t index)
{
    return &sums->at[(index + 1) % sums->count];
}

/* pprof scales any unit that it knows by name, so only time and bytes have one. */
static void write_measure(struct pprof_writer *writer, const struct measure *measure, bool is_shown)
{
    const char *unit = measure->unit;
    Pprof__Measure type = PPROF__MEASURE__INIT;
    type.name_text = add_string(writer, label_of_measure(measure));
    type.unit_text = add_string(writer, !unit[0]                     ? "nanoseconds"
                                        : strcmp(unit, "bytes") == 0 ? unit
                                                                     : "count");
    write_piece(writer, (Pprof__Profile){.n_measures = 1,
                                         .measures = &(Pprof__Measure *){&type},
                                         .usual_measure_text = is_shown ? type.name_text : 0});
}

/* The mapping says that all is named already, or pprof would look for the binary. */
static void write_description(struct pprof_writer *writer, const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct profile_process *first = profile->processes.at;
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = MAPPING_ID;
    mapping.file_text = add_and_free_string(
        writer, label_of_text(text_of_string(profile->texts.at[first->command].bytes), NULL));
    mapping.names_functions = mapping.names_files = mapping.names_lines = true;
    write_piece(writer,
                (Pprof__Profile){.n_mappings = 1,
                                 .mappings = &(Pprof__Mapping *){&mapping},
                                 .start_wall_ns = as_value(first->facts.start_wall_ns),
                                 .elapsed_ns = profile_clock_unit(profile)[0]
                                                   ? 0
                                                   : as_value(profile_elapsed_ns(profile))});
    for (uint32_t i = 0; i < report->notices.count; i++) {
        int64_t text = add_string(writer, report->notices.at[i].text);
        write_piece(writer, (Pprof__Profile){.n_comment_text = 1, .comment_text = &text});
    }
}

/* A zone is one function at one location, and both have its index + 1 for an id. */
static void write_zone(struct pprof_writer *writer, const struct profile *profile, uint32_t index,
                       const char *label)
{
    const struct profile_zone *zone = &profile->zones.at[index];
    Pprof__Function function = PPROF__FUNCTION__INIT;
    Pprof__Location location = PPROF__LOCATION__INIT;
    Pprof__Line line = PPROF__LINE__INIT;
    Pprof__Line *lines[] = {&line};
    function.id = location.id = line.function_id = (uint64_t)index + 1;
    function.line = line.line = zone->line;
    function.name_text = add_string(writer, label);
    if (zone->file != NO_INDEX)
        function.file_text =
            add_and_free_string(writer, safe_text(profile->texts.at[zone->file], KEEP_NO_CONTROLS));
    location.mapping_id = MAPPING_ID;
    location.n_lines = COUNT_OF(lines);
    location.lines = lines;
    write_piece(writer, (Pprof__Profile){.n_locations = 1,
                                         .locations = &(Pprof__Location *){&location},
                                         .n_functions = 1,
                                         .functions = &(Pprof__Function *){&function}});
}

static void write_samples(struct pprof_writer *writer, const struct report_table *table,
                          bool is_first)
{
    measure_sums sums;
    int64_t values[MOST_MEASURES] = {0};
    struct stacks stacks = {.summary = &table->summary};
    ARRAY_OF(uint64_t) ids = {NULL, 0, 0};
    Pprof__Tag tag = PPROF__TAG__INIT;
    Pprof__Tag *tags[] = {&tag};
    writer->is_out_of_memory |= !measure_sums_build(&sums, table, true);
    for (uint32_t i = 0; is_first && i < sums.count; i++)
        write_measure(writer, &sample_type(&sums, i)->measure, i + 1 == sums.count);
    if (table->thread) {
        tag.key_text = add_string(writer, "thread");
        tag.value_text =
            add_and_free_string(writer, label_of_thread(table->summary.profile, table->thread));
    }
    while (stacks_next(&stacks)) {
        for (uint32_t i = 0; !writer->is_out_of_memory && i < sums.count; i++)
            if (stacks.node < sample_type(&sums, i)->nodes.count)
                values[i] = as_value(sample_type(&sums, i)->nodes.at[stacks.node].figures.self);
        ids.count = 0;
        for (uint32_t i = stacks.zones.count; i-- > 0;)
            writer->is_out_of_memory |= !ARRAY_APPEND(ids, (uint64_t)stacks.zones.at[i] + 1);
        Pprof__Sample sample = PPROF__SAMPLE__INIT;
        sample.n_location_ids = ids.count;
        sample.location_ids = ids.at;
        sample.n_values = sums.count;
        sample.values = values;
        sample.n_tags = table->thread ? COUNT_OF(tags) : 0;
        sample.tags = tags;
        write_piece(writer,
                    (Pprof__Profile){.n_samples = 1, .samples = &(Pprof__Sample *){&sample}});
    }
    writer->is_out_of_memory |= stacks.is_out_of_memory;
    measure_sums_free(&sums);
    free(ids.at);
}

static void write_pprof_profile(struct pprof_writer *writer, const struct export_request *request)
{
    const struct report *report = request->report;
    const struct summary *summary = &report->whole.summary;
    uint32_t count;
    const struct report_table *tables = report_tables(report, &count);
    add_string(writer, "");
    write_description(writer, report);
    for (uint32_t i = 1; i < summary->zones.count; i++)
        write_zone(writer, report->profile, summary->zones.at[i].id,
                   labels_get(&request->labels, summary->zones.at[i].id));
    /* Without threads, the empty whole still names the sample types. */
    for (uint32_t i = 0; i < larger_of(count, 1); i++)
        write_samples(writer, count > 0 ? &tables[i] : &report->whole, i == 0);
}

bool pprof_export(FILE *to, const struct export_request *request, struct error *error)
{
    if (isatty(fileno(to))) {
        fail(error, "a pprof profile is not text, so it is not written to a terminal.");
        return advise(error, "Give -o a file, such as profile.pb.gz, or redirect the output.");
    }
    struct pprof_writer writer = {{append_compressed}, gzdopen(dup(fileno(to)), "wb"), 0, false};
    if (writer.file)
        write_pprof_profile(&writer, request);
    if (!writer.file || gzclose(writer.file) != Z_OK)
        return fail(error, "cannot write the output: %s.", strerror(errno));
    return !writer.is_out_of_memory || fail_for_memory(error);
}
