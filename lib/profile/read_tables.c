/* Reads the measures and figures of a process that an importer or an engine has built. */
#include "profile/measure.h"
#include "profile/reader.h"

/* Version 2 could hold one event of a callgrind file, and gave only its unit. */
static bool add_version_2_measures(struct profile_process *process)
{
    struct measure event = {.known = KNOWN_ON_EDGES | KNOWN_ON_LINES};
    const struct measure calls = {CALLS_NAME, CALLS_NAME, .known = KNOWN_ON_EDGES,
                                  .is_repeatable = true};
    const char *unit = process->facts.unit;
    strcpy(event.name, strcmp(unit, "instructions") == 0 ? "Ir" : unit[0] ? unit : TIME_NAME);
    strcpy(event.unit, unit);
    event.is_repeatable = measure_is_counted_by_valgrind(event.name);
    strcpy(process->engine, "callgrind");
    process->facts.unit[0] = '\0';
    return ARRAY_APPEND(process->measures, event) && ARRAY_APPEND(process->measures, calls);
}

static bool is_possible_measure(const struct measure *measure)
{
    if (measure->quality >= QUALITIES || (measure->known & KNOWN_ON_TRACKS) || !measure->name[0])
        return false;
    return !(measure->known & KNOWN_IN_PART) ||
           (measure->known == (KNOWN_ON_EDGES | KNOWN_IN_PART) && !measure->is_maximum &&
            strcmp(measure->name, CALLS_NAME) == 0);
}

static void read_listed_measures(struct reader *reader, const struct region_tables *record,
                                 struct profile_process *process)
{
    uint32_t count = READ_FIELD(record, measure_count);
    uint64_t size = sizeof *record + (uint64_t)count * sizeof(struct measure);
    reader->tables = reader_numbers(reader, &record->section, size);
    memcpy(process->engine, record->engine, sizeof process->engine);
    measure_clean_word(process->engine, sizeof process->engine);
    process->samples = READ_FIELD(record, samples);
    process->usual_column = READ_FIELD(record, usual_column);
    process->usually_shows_inlined = READ_FIELD(record, usually_shows_inlined) != 0;
    if (process->usual_column >= count || count > MOST_MEASURES)
        reader_fail(reader, READ_DAMAGED);
    for (uint32_t i = 0; i < count && reader->result == READ_OK; i++) {
        struct measure measure = ((const struct measure *)(record + 1))[i];
        measure_clean(&measure);
        if (!is_possible_measure(&measure) || measure_column(process, measure.name) != NO_INDEX)
            reader_fail(reader, READ_DAMAGED);
        else if (!ARRAY_APPEND(process->measures, measure))
            reader_fail(reader, READ_NO_MEMORY);
    }
}

void read_measures(struct reader *reader, struct profile_process *process)
{
    bool is_built = !process_is_recorded(process);
    bool is_listed = is_built && reader->version >= 3;
    const struct region_tables *record =
        is_listed ? reader_first_section(reader, SECTION_TABLES, sizeof *record) : NULL;
    bool has_clock = !reader->is_saved || process->facts.ticks_per_second != 0;
    if ((is_built && has_clock) || (is_listed && !record))
        reader_fail(reader, READ_DAMAGED);
    else if (is_listed)
        read_listed_measures(reader, record, process);
    else if (!(is_built ? add_version_2_measures(process) : measures_add_recorded(process)))
        reader_fail(reader, READ_NO_MEMORY);
}

static uint32_t decode_zone(struct reader *reader, struct frame_decoder *numbers)
{
    return reader_zone(reader, (uint32_t)decode_number(numbers));
}

/* `figures` is NULL if there was no memory for the row. */
static void decode_figures(struct reader *reader, uint64_t *figures, uint32_t width)
{
    for (uint32_t i = 0; figures && i < width; i++)
        figures[i] = decode_number(&reader->tables);
    if (!figures || !reader->tables.at)
        reader_fail(reader, figures ? READ_DAMAGED : READ_NO_MEMORY);
}

static void decode_step(struct reader *reader, struct profile_thread *thread)
{
    uint64_t distance_and_flags = decode_number(&reader->tables);
    uint64_t distance = distance_and_flags / STEP_FLAG_VALUES;
    struct profile_step step = {.from = (uint32_t)(thread->steps.count - distance),
                                .zone = decode_zone(reader, &reader->tables),
                                .tally = NO_INDEX,
                                .flags = distance_and_flags % STEP_FLAG_VALUES};
    if (distance == 0 || distance > thread->steps.count || step.zone == NO_INDEX ||
        (step.from == 0 && (step.flags & STEP_REENTRY)))
        reader_fail(reader, READ_DAMAGED);
    else
        decode_figures(reader, profile_add_step(thread, step), thread->width);
}

static uint64_t *add_spot(struct reader *reader, struct profile_thread *thread,
                          struct profile_spot spot)
{
    if (spot.zone == NO_INDEX || spot.kind >= SPOT_KINDS)
        reader_fail(reader, READ_DAMAGED);
    uint64_t *figures = reader->result == READ_OK ? profile_add_spot(thread, spot) : NULL;
    return reader_has_memory(reader, figures) ? figures : NULL;
}

static void decode_spot(struct reader *reader, struct profile_thread *thread)
{
    struct frame_decoder *numbers = &reader->tables;
    struct profile_spot spot = {.kind = (uint32_t)decode_number(numbers)};
    spot.zone = decode_zone(reader, numbers);
    spot.caller = decode_zone(reader, numbers);
    spot.file = reader_text(reader, (uint32_t)decode_number(numbers));
    spot.line = (uint32_t)decode_number(numbers);
    spot.address = decode_number(numbers);
    decode_figures(reader, add_spot(reader, thread, spot), thread->width);
}

/* Its steps are records, and its edges and lines have a section each. */
static void read_version_2_tables(struct reader *reader, struct profile_process *process,
                                  struct profile_thread *thread)
{
    const size_t head = sizeof(struct region_section);
    struct frame_decoder *numbers = &reader->tables;
    *numbers =
        reader_numbers(reader, reader_first_section(reader, SECTION_VERSION_2_EDGES, head), head);
    while (reader->result == READ_OK && numbers->at != numbers->end) {
        struct profile_spot edge = {.kind = SPOT_EDGE, .file = NO_INDEX};
        edge.caller = decode_zone(reader, numbers);
        edge.zone = decode_zone(reader, numbers);
        uint64_t *figures = add_spot(reader, thread, edge);
        decode_figures(reader, figures ? &figures[COLUMN_CALLS] : NULL, 1);
        decode_figures(reader, figures, 1);
    }
    *numbers =
        reader_numbers(reader, reader_first_section(reader, SECTION_VERSION_2_LINES, head), head);
    while (reader->result == READ_OK && numbers->at != numbers->end) {
        struct profile_spot line = {.zone = decode_zone(reader, numbers), .caller = NO_INDEX};
        line.file = reader_text(reader, (uint32_t)decode_number(numbers));
        uint64_t line_and_kind = decode_number(numbers);
        line.line = (uint32_t)(line_and_kind >> 1);
        line.kind = line_and_kind & 1 ? SPOT_CALLS_FROM_LINE : SPOT_LINE;
        line.address = decode_number(numbers);
        decode_figures(reader, add_spot(reader, thread, line), 1);
    }
    /* Its elapsed time was the file's whole cost, of which the lines may list only a part. */
    *step_figures(thread, 0) += ticks_since(process->elapsed_ticks, profile_thread_sum(thread, 0));
    process->elapsed_ticks = 0;
    if (process->thread_count > 1)
        reader_fail(reader, READ_DAMAGED);
}

void read_tables(struct reader *reader, struct profile_process *process,
                 struct profile_thread *thread)
{
    if (reader->version < 3) {
        read_version_2_tables(reader, process, thread);
        return;
    }
    decode_figures(reader, step_figures(thread, 0), thread->width);
    for (uint64_t left = decode_number(&reader->tables); left-- > 0 && reader->result == READ_OK;)
        decode_step(reader, thread);
    for (uint64_t left = decode_number(&reader->tables); left-- > 0 && reader->result == READ_OK;)
        decode_spot(reader, thread);
    if (!reader->tables.at)
        reader_fail(reader, READ_DAMAGED);
}
