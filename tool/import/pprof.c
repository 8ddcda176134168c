#include "import/pprof.h"

#include "import/locations.h"
#include "pprof.pb-c.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>

struct sample_type {
    uint64_t scale;
    uint32_t column;
    bool has_negatives; /* which are in the next column */
};

struct known_location {
    struct location location;
    uint32_t kept; /* how many of its functions come before one that is to be dropped */
};

struct pattern {
    regex_t compiled;
    bool is_given;
};

struct pprof_reader {
    const struct import *import;
    const Pprof__Profile *file;
    const char *fault; /* the first thing that is wrong with it */
    struct builder builder;
    struct locations locations;
    struct pattern drop, keep;
    struct index_map mappings_by_id, functions_by_id, locations_by_id;
    struct index_map threads_by_tag, processes_by_pid;
    ARRAY_OF(struct sample_type) types;
    ARRAY_OF(struct known_location) known; /* for each of the file's; empty until it is used */
    ARRAY_OF(uint64_t) figures;
};

static bool works(const struct pprof_reader *reader)
{
    return !reader->fault && reader->builder.failure == BUILDER_WORKS;
}

static bool expect(struct pprof_reader *reader, bool is_so, const char *fault)
{
    if (!is_so && works(reader))
        reader->fault = fault;
    return is_so;
}

static const char *string_at(struct pprof_reader *reader, int64_t index)
{
    return expect(reader, (uint64_t)index < reader->file->n_texts,
                  "it refers to a string that it does not have")
               ? reader->file->texts[index]
               : "";
}

static struct text text_at(struct pprof_reader *reader, int64_t index)
{
    const char *string = string_at(reader, index);
    return string[0] ? text_of_string(string) : (struct text){0};
}

static uint32_t as_line(int64_t line)
{
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

/* Returns NULL without memory. */
static uint32_t *slot_of(struct pprof_reader *reader, struct index_map *map, uint64_t key)
{
    uint32_t *slot = index_map_slot(map, key);
    builder_has_memory(reader->locations.builder, slot != NULL);
    return slot;
}

static void index_id(struct pprof_reader *reader, struct index_map *map, uint64_t id, size_t index)
{
    uint32_t *slot = slot_of(reader, map, id);
    if (slot && expect(reader, *slot == NO_INDEX, "two of its entries have the same id"))
        *slot = (uint32_t)index;
}

static void index_ids(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    for (size_t i = 0; i < file->n_mappings; i++)
        index_id(reader, &reader->mappings_by_id, file->mappings[i]->id, i);
    for (size_t i = 0; i < file->n_functions; i++)
        index_id(reader, &reader->functions_by_id, file->functions[i]->id, i);
    for (size_t i = 0; i < file->n_locations; i++)
        index_id(reader, &reader->locations_by_id, file->locations[i]->id, i);
    builder_has_memory(reader->locations.builder,
                       ARRAY_FILL(reader->known, (uint32_t)file->n_locations));
}

/* Returns 0 for a unit that is no time. */
static uint64_t ns_in_unit(const char *unit)
{
    static const struct {
        const char *name, *symbol;
        uint64_t ns;
    } units[] = {{"nanoseconds", "ns", 1},         {"microseconds", "us", 1000},
                 {"milliseconds", "ms", 1000000},  {"seconds", "s", 1000000000},
                 {"minutes", "min", 60000000000U}, {"hours", "hr", 3600000000000U}};
    size_t length = strlen(unit);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i].symbol) == 0 ||
            (length + 1 >= strlen(units[i].name) && strncasecmp(unit, units[i].name, length) == 0))
            return units[i].ns;
    return 0;
}

static bool has_negative_values(const Pprof__Profile *file, size_t type)
{
    for (size_t i = 0; i < file->n_samples; i++)
        if (type < file->samples[i]->n_values && file->samples[i]->values[type] < 0)
            return true;
    return false;
}

static uint32_t add_measure(struct pprof_reader *reader, const char *name, const char *suffix,
                            const char *unit)
{
    bool is_sampled = reader->file->period > 0;
    bool is_count = strcmp(name, CALLS_NAME) == 0 || strcmp(name, BYTES_NAME) == 0 ||
                    measure_is_counted_by_valgrind(name);
    const struct measure kind = {.quality = is_sampled ? QUALITY_SAMPLED : QUALITY_EXACT,
                                 .known = KNOWN_ON_PATHS,
                                 .is_repeatable = is_count && !is_sampled};
    char whole_name[MEASURE_NAME_SIZE];
    snprintf(whole_name, sizeof whole_name, "%.*s%s", suffix[0] ? 48 : 63, name, suffix);
    return builder_add_measure(&reader->builder, text_of_string(whole_name), unit, kind);
}

/* A figure has no sign, so a type that is a difference becomes two measures. */
static void read_sample_types(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    const char *usual = string_at(reader, file->usual_measure_text);
    bool has_usual = false;
    expect(reader, file->n_measures > 0, "it has no sample types");
    for (size_t i = 0; works(reader) && i < file->n_measures; i++) {
        const char *name = string_at(reader, file->measures[i]->name_text);
        const char *unit = string_at(reader, file->measures[i]->unit_text);
        uint64_t ns = ns_in_unit(unit);
        if (ns > 0)
            unit = "";
        else if (!unit[0] || strcmp(unit, "count") == 0)
            unit = name[0] ? name : "count";
        struct sample_type type = {larger_of(ns, 1), 0, has_negative_values(file, i)};
        type.column = add_measure(reader, name, type.has_negatives ? "_increase" : "", unit);
        if (type.has_negatives)
            add_measure(reader, name, "_decrease", unit);
        if (!has_usual)
            reader->builder.common.usual_column = type.column;
        has_usual |= usual[0] && strcmp(name, usual) == 0;
        builder_has_memory(reader->locations.builder, ARRAY_APPEND(reader->types, type));
    }
    builder_has_memory(reader->locations.builder,
                       ARRAY_FILL(reader->figures, reader->builder.common.measures.count));
}

/* libc copies what is repeated, so a short pattern could take all memory. */
static bool is_modest_pattern(const char *pattern)
{
    enum { MOST_REPEATED_GROUPS = 6, LONGEST = 8192 };
    unsigned repeated_groups = 0;
    for (const char *at = pattern; *at; at++) {
        if (*at == '{' || (strchr("*+?", *at) && at[1] && strchr("*+", at[1])))
            return false;
        repeated_groups += at[0] == ')' && (at[1] == '+' || at[1] == '*');
        /* Of the escapes, only those of punctuation mean the same in Go and in POSIX. */
        if (*at == '\\' && (!*++at || !strchr("\\.[]()*+?{}|^$:-/", *at)))
            return false;
    }
    return repeated_groups <= MOST_REPEATED_GROUPS && strlen(pattern) <= LONGEST;
}

static bool compile_pattern(struct pprof_reader *reader, struct pattern *pattern, int64_t text)
{
    const char *source = string_at(reader, text);
    char *whole = NULL;
    if (!source[0])
        return true;
    if (is_modest_pattern(source) && asprintf(&whole, "^(%s)$", source) >= 0) {
        pattern->is_given = regcomp(&pattern->compiled, whole, REG_EXTENDED | REG_NOSUB) == 0;
        free(whole);
    }
    return expect(reader, pattern->is_given,
                  "its drop_frames or keep_frames is not a plain regular expression");
}

static bool matches(const struct pattern *pattern, const char *name)
{
    return pattern->is_given && regexec(&pattern->compiled, name, 0, NULL, 0) == 0;
}

static bool is_dropped(const struct pprof_reader *reader, uint32_t zone)
{
    const char *name = profile_zone_name(reader->builder.profile, zone).bytes;
    return matches(&reader->drop, name) && !matches(&reader->keep, name);
}

/* Names from other languages, and those of zones, stay as they are. */
static const char *cpp_symbol(const char *name, const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) == 0 || (strstr(symbol, "::") && strchr(symbol, '(')))
        return symbol;
    return strncmp(name, "_Z", 2) == 0 ? name : NULL;
}

/* Returns an empty location if the file does not name its functions. */
static struct location read_lines(struct pprof_reader *reader, const Pprof__Location *given,
                                  const struct located_binary *binary)
{
    struct location location = {0};
    for (size_t i = given->n_lines; works(reader) && i-- > 0;) {
        const Pprof__Line *line = given->lines[i];
        uint32_t index = index_map_get(&reader->functions_by_id, line->function_id);
        if (index == NO_INDEX) {
            expect(reader, line->function_id == 0, "it refers to a function that it does not have");
            continue;
        }
        const Pprof__Function *function = reader->file->functions[index];
        const char *symbol = string_at(reader, function->symbol_text);
        const char *name = string_at(reader, function->name_text);
        struct function_names names = {.name = text_of_string(name[0] ? name : symbol),
                                       .file = text_at(reader, function->file_text),
                                       .line = as_line(function->line)};
        if (names.name.length == 0)
            continue;
        /* With no address, a function's own first line tells nothing about where the cost is. */
        bool has_line = names.file.bytes && (given->address != 0 || line->line != function->line);
        struct located_function located = {
            locations_function(&reader->locations, binary, cpp_symbol(name, symbol), names),
            builder_text(&reader->builder, names.file), has_line ? as_line(line->line) : 0};
        locations_extend(&reader->locations, &location, located);
    }
    return location;
}

static struct known_location read_location(struct pprof_reader *reader,
                                           const Pprof__Location *given)
{
    uint32_t index = index_map_get(&reader->mappings_by_id, given->mapping_id);
    struct located_binary *binary = NULL;
    uint64_t offset = given->address;
    /* One that holds no addresses is only a title. */
    if (index != NO_INDEX && given->address != 0) {
        const Pprof__Mapping *mapping = reader->file->mappings[index];
        binary = locations_binary(&reader->locations, string_at(reader, mapping->file_text),
                                  string_at(reader, mapping->build_id_text));
        offset += binary ? mapping->file_offset - mapping->start : 0;
    }
    struct known_location known = {read_lines(reader, given, binary), 0};
    if (known.location.count == 0)
        known.location = locations_at_file_offset(&reader->locations, binary, offset);
    while (
        known.kept < known.location.count &&
        !is_dropped(reader, reader->locations.functions.at[known.location.first + known.kept].zone))
        known.kept++;
    return known;
}

/* As in pprof, nothing is dropped until a location has been kept whole. */
static void read_stack(struct pprof_reader *reader, const Pprof__Sample *sample)
{
    struct locations *locations = &reader->locations;
    bool may_drop = false;
    locations->stack.count = 0;
    for (size_t i = sample->n_location_ids; works(reader) && i-- > 0;) {
        uint32_t index = index_map_get(&reader->locations_by_id, sample->location_ids[i]);
        if (!expect(reader, index != NO_INDEX, "it refers to a location that it does not have"))
            return;
        struct known_location *known = &reader->known.at[index];
        if (known->location.count == 0)
            *known = read_location(reader, reader->file->locations[index]);
        struct location location = known->location;
        bool is_whole = known->kept == location.count;
        if (may_drop || known->kept > 0)
            location.count = known->kept;
        if (location.count > 0)
            builder_has_memory(locations->builder, ARRAY_APPEND(locations->stack, location));
        if (may_drop && !is_whole)
            break;
        may_drop |= is_whole;
    }
    ARRAY_REVERSE(locations->stack, struct location)
}

static uint32_t process_of(struct pprof_reader *reader, uint32_t pid)
{
    const Pprof__Profile *file = reader->file;
    uint32_t *index = slot_of(reader, &reader->processes_by_pid, pid);
    if (!index)
        return 0;
    if (*index != NO_INDEX)
        return *index;
    const char *command = file->n_mappings ? string_at(reader, file->mappings[0]->file_text) : "";
    command = command[0] ? command : reader->import->label;
    *index =
        builder_add_process(&reader->builder, pid, (struct text){command, strlen(command) + 1});
    if (reader->builder.failure == BUILDER_WORKS)
        reader->builder.processes.at[*index].elapsed_ticks =
            file->elapsed_ns > 0 ? (uint64_t)file->elapsed_ns : 0;
    return *index;
}

static uint32_t number_after(const char *text, const char *words)
{
    size_t length = strlen(words);
    return strncmp(text, words, length) == 0 ? (uint32_t)strtoul(text + length, NULL, 10) : 0;
}

/* lapse writes `thread 12 "name"`, perhaps with ` of process 11`. Any other tag is just a name. */
static uint32_t add_thread(struct pprof_reader *reader, const char *tag)
{
    const char *opening = strchr(tag, '"');
    const char *closing = strrchr(tag, '"');
    bool is_quoted = opening != closing;
    struct text name = is_quoted ? (struct text){opening + 1, (size_t)(closing - opening - 1)}
                                 : text_of_string(tag);
    uint32_t process = process_of(reader, is_quoted ? number_after(closing, "\" of process ") : 0);
    return builder_add_thread(&reader->builder, process,
                              is_quoted ? number_after(tag, "thread ") : 0, name);
}

static uint32_t thread_of(struct pprof_reader *reader, const Pprof__Sample *sample)
{
    const char *tag = "all";
    for (size_t i = 0; i < sample->n_tags; i++)
        if (strcmp(string_at(reader, sample->tags[i]->key_text), "thread") == 0)
            tag = string_at(reader, sample->tags[i]->value_text);
    uint32_t *index = slot_of(reader, &reader->threads_by_tag,
                              builder_text(&reader->builder, text_of_string(tag)));
    if (!index)
        return 0;
    if (*index == NO_INDEX)
        *index = add_thread(reader, tag);
    return *index;
}

static void read_sample(struct pprof_reader *reader, const Pprof__Sample *sample)
{
    struct builder *builder = &reader->builder;
    uint64_t *figures = reader->figures.at;
    if (!expect(reader, sample->n_values == reader->types.count,
                "a sample does not have one value for each sample type"))
        return;
    memset(figures, 0, reader->figures.count * sizeof *figures);
    for (uint32_t i = 0; i < reader->types.count; i++) {
        const struct sample_type *type = &reader->types.at[i];
        bool is_negative = sample->values[i] < 0;
        uint64_t size = is_negative ? -(uint64_t)sample->values[i] : (uint64_t)sample->values[i];
        expect(reader,
               !__builtin_mul_overflow(size, type->scale, &figures[type->column + is_negative]),
               "a time is longer than 2^64 ns");
    }
    uint32_t thread = thread_of(reader, sample);
    read_stack(reader, sample);
    if (works(reader))
        locations_charge(&reader->locations, thread, 0, figures, reader->figures.count);
    uint32_t samples = measure_column(&builder->common, "samples");
    if (works(reader) && samples != NO_INDEX)
        builder->processes.at[builder->threads.at[thread].thread.process].samples +=
            figures[samples];
}

static void free_reader(struct pprof_reader *reader)
{
    locations_finish(&reader->locations);
    if (reader->drop.is_given)
        regfree(&reader->drop.compiled);
    if (reader->keep.is_given)
        regfree(&reader->keep.compiled);
    index_map_free(&reader->mappings_by_id);
    index_map_free(&reader->functions_by_id);
    index_map_free(&reader->locations_by_id);
    index_map_free(&reader->threads_by_tag);
    index_map_free(&reader->processes_by_pid);
    free(reader->types.at);
    free(reader->known.at);
    free(reader->figures.at);
}

static bool refuse(const struct import *import, const char *fault)
{
    fail(import->error, "cannot read the pprof profile %s: %s.", import->label, fault);
    return advise(import->error, "Fetch or record it again. If `go tool pprof` reads it, "
                                 "`go tool pprof -proto` writes a plain copy.");
}

static bool read_message(const struct import *import, const Pprof__Profile *file)
{
    struct pprof_reader reader = {import, file, .builder = builder_start(import->profile, "pprof")};
    struct profile_process *common = &reader.builder.common;
    reader.locations = (struct locations){&reader.builder, .keeps_lines = import->keeps_lines,
                                          .keeps_inlined = true};
    common->usually_shows_inlined = true;
    common->facts.start_wall_ns = file->start_wall_ns > 0 ? (uint64_t)file->start_wall_ns : 0;
    read_sample_types(&reader);
    index_ids(&reader);
    if (compile_pattern(&reader, &reader.drop, file->drop_frames_text))
        compile_pattern(&reader, &reader.keep, file->keep_frames_text);
    for (size_t i = 0; works(&reader) && i < file->n_samples; i++)
        read_sample(&reader, file->samples[i]);
    if (file->n_samples == 0)
        add_thread(&reader, "all");
    free_reader(&reader);
    if (!reader.fault)
        return builder_finish(&reader.builder, import->label, import->error);
    builder_free(&reader.builder);
    return refuse(import, reader.fault);
}

/* The files of these profilers are not protocol buffers, though pprof's scripts read them. */
static const struct older_format {
    struct text start;
    const char *name, *converter;
} older_formats[] = {
#define START(bytes)                                                                               \
    {                                                                                              \
        bytes, sizeof(bytes) - 1                                                                   \
    }
    {START("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), "gperftools CPU", "go tool pprof -proto"},
    {START("\0\0\0\0\3\0\0\0\0\0\0\0"), "gperftools CPU", "go tool pprof -proto"},
    {START("heap profile: "), "text heap", "go tool pprof -proto"},
    {START("heap_v2/"), "jemalloc heap", "jeprof --collapsed"},
};

static const struct older_format *older_format_of(struct text start)
{
    for (size_t i = 0; i < COUNT_OF(older_formats); i++) {
        struct text wanted = older_formats[i].start;
        if (start.length >= wanted.length && memcmp(start.bytes, wanted.bytes, wanted.length) == 0)
            return &older_formats[i];
    }
    return NULL;
}

static bool read_bytes(const struct import *import, struct text bytes)
{
    const struct older_format *older = older_format_of(bytes);
    if (older) {
        fail(import->error, "%s is a %s profile, which must be converted first.", import->label,
             older->name);
        return advise(import->error, "Run `%s PROGRAM %.300s > converted`, and read that.",
                      older->converter, import->label);
    }
    Pprof__Profile *file = pprof__profile__unpack(NULL, bytes.length, (const uint8_t *)bytes.bytes);
    if (!file)
        return refuse(import, "it is cut short or damaged");
    bool succeeded = read_message(import, file);
    pprof__profile__free_unpacked(file, NULL);
    return succeeded;
}

bool pprof_read(const struct import *import)
{
    long size = fseek(import->file, 0, SEEK_END) == 0 ? ftell(import->file) : -1;
    if (size < 0 || fseek(import->file, 0, SEEK_SET) != 0)
        return refuse(import, strerror(errno));
    if (size > INT32_MAX)
        return refuse(import, "it is larger than the format's limit of 2 GB");
    char *bytes = malloc((size_t)size + 1);
    if (!bytes)
        return fail_for_memory(import->error);
    bool succeeded = fread(bytes, 1, (size_t)size, import->file) == (size_t)size
                         ? read_bytes(import, (struct text){bytes, (size_t)size})
                         : refuse(import, "not all of it could be read");
    free(bytes);
    return succeeded;
}

/* The format has no signature. It is a series of known fields, with bytes that text has not. */
bool pprof_recognises(struct text start)
{
    enum { NUMBER = 0, BYTES = 2, PERIOD_TYPE = 11, COMMENT = 13, LAST_FIELD = 15 };
    const uint8_t *bytes = (const uint8_t *)start.bytes;
    if (older_format_of(start))
        return true;
    for (size_t at = 0; at < start.length;) {
        unsigned field = bytes[at] >> 3;
        unsigned type = bytes[at++] & 7;
        unsigned wanted = field <= 6 || field == PERIOD_TYPE || (field == COMMENT && type == BYTES)
                              ? BYTES
                              : NUMBER;
        if (field == 0 || field > LAST_FIELD || type != wanted)
            return false;
        uint64_t number = 0;
        for (unsigned shift = 0; at < start.length && shift < 64; shift += 7) {
            number |= (uint64_t)(bytes[at] & 0x7f) << shift;
            if (bytes[at++] < 0x80)
                break;
        }
        at += type == BYTES ? smaller_of(number, start.length) : 0;
    }
    /* The first is in the empty string, and the second begins most messages. */
    return start.length > 0 && (memchr(bytes, 0, start.length) || memchr(bytes, 8, start.length));
}
