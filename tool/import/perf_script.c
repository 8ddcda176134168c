/*
 * A sample is one line that ends with its frame, or a line and then a frame on each indented line:
 *
 *     my thread  3522/3549   3811.955218003:     250000 cpu-clock:
 *             12f4 spin+0x14 (/usr/bin/program)
 */
#include "import/perf_script.h"

#include "text/prefix.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define HEX_DIGITS "0123456789abcdef"

enum { NS_PER_SECOND = 1000000000, LONGEST_THREAD_NAME = 16 };

struct heading {
    struct text thread_name;
    uint64_t pid, tid, ns, period;
    char *event; /* NULL if this tells of lost samples, as many as `period` */
    char *frame;
};

void perf_script_start(struct perf_script *script, const struct import *import)
{
    *script = (struct perf_script){import, builder_start(import->profile, "perf"),
                                   .first_ns = UINT64_MAX};
    script->locations = (struct locations){&script->builder, .keeps_lines = import->keeps_lines,
                                           .keeps_inlined = import->wants_inlined};
}

/* It is valid until the next call. Returns NULL once the builder has failed. */
static struct perf_meaning *meaning_of(struct perf_script *script, const char *text)
{
    uint32_t index = profile_add_text(&script->seen, text, strlen(text));
    bool has_memory = index != NO_INDEX;
    while (has_memory && script->meanings.count <= index)
        has_memory = ARRAY_APPEND(script->meanings, (struct perf_meaning){.column = NO_INDEX});
    return builder_has_memory(script->locations.builder, has_memory) ? &script->meanings.at[index]
                                                                     : NULL;
}

static bool is_named(const char *event, const char *name)
{
    return strcspn(event, ":/") == strlen(name) && begins_with(event, name);
}

static uint32_t column_of(struct perf_script *script, const char *event)
{
    const struct measure kind = {.quality = QUALITY_SAMPLED, .known = KNOWN_ON_PATHS};
    struct perf_meaning *meaning = meaning_of(script, event);
    if (meaning && meaning->column == NO_INDEX) {
        bool is_time = is_named(event, "cpu-clock") || is_named(event, "task-clock");
        const char *unit = is_time ? "" : event[0] ? event : "events";
        meaning->column = builder_add_measure(&script->builder, text_of_string(event), unit, kind);
    }
    return meaning ? meaning->column : 0;
}

bool perf_script_read_event(struct perf_script *script, char *line)
{
    char *settings = strstr(line, ": ");
    if (!settings || !strstr(settings, "sample_type: "))
        return true;
    script->lacks_times |= !strstr(settings, "|TIME");
    *settings = '\0';
    /* perf adds this one to hear of new threads and libraries. */
    if (!is_named(line, "dummy"))
        column_of(script, line);
    return true;
}

bool perf_script_read_build_id(struct perf_script *script, char *line)
{
    char *end = line + strspn(line, HEX_DIGITS);
    if (end == line || *end != ' ')
        return true;
    uint32_t id = profile_add_text(&script->seen, line, (size_t)(end - line));
    struct perf_meaning *meaning = meaning_of(script, end + strspn(end, " "));
    if (meaning && builder_has_memory(script->locations.builder, id != NO_INDEX))
        meaning->build_id = script->seen.texts.at[id].bytes;
    return true;
}

static bool take_word(char **at, const char *word)
{
    bool is_there = begins_with(*at, word);
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

/* An id that perf does not know is -1, which becomes 0. */
static bool take_number(char **at, uint64_t *number)
{
    *at += strspn(*at, " ");
    *number = 0;
    if (take_word(at, "-1"))
        return true;
    if (!isdigit((unsigned char)**at))
        return false;
    *number = strtoull(*at, at, 10);
    return true;
}

static bool take_after_name(char *at, bool has_time, struct heading *heading)
{
    uint64_t seconds = 0;
    if (!take_number(&at, &heading->pid) || !take_word(&at, "/") ||
        !take_number(&at, &heading->tid))
        return false;
    if (has_time && !(take_number(&at, &seconds) && take_word(&at, ".") &&
                      take_number(&at, &heading->ns) && take_word(&at, ":")))
        return false;
    heading->ns += seconds * NS_PER_SECOND;
    at += strspn(at, " ");
    if (take_word(&at, "PERF_RECORD_LOST lost "))
        return take_number(&at, &heading->period);
    if (!take_number(&at, &heading->period) || *at != ' ')
        return false;
    at += strspn(at, " ");
    char *end = strchrnul(at, ' ');
    if (end - at < 2 || end[-1] != ':')
        return false;
    end[-1] = '\0';
    heading->event = at;
    heading->frame = end + strspn(end, " ");
    return true;
}

/* A name may hold spaces and numbers, so it ends at the last place where all the rest fits. */
static bool parse_heading(char *line, bool has_time, struct heading *heading)
{
    char *name = line + strspn(line, " ");
    for (size_t length = strnlen(name, LONGEST_THREAD_NAME) + 1; length-- > 0;) {
        *heading = (struct heading){.thread_name = {name, length}};
        if ((length == 0 || (name[length] == ' ' && name[length - 1] != ' ')) &&
            take_after_name(name + length, has_time, heading))
            return true;
    }
    return false;
}

/* Names change, as at `exec`, and the last is kept. */
static uint32_t thread_of(struct perf_script *script, const struct heading *heading)
{
    struct builder *builder = &script->builder;
    uint32_t pid = (uint32_t)heading->pid;
    uint32_t tid = (uint32_t)heading->tid;
    uint32_t *process = index_map_slot(&script->processes_by_pid, pid);
    uint32_t *thread = index_map_slot(&script->threads_by_ids, (uint64_t)pid << 32 | tid);
    if (!process || !thread) {
        builder_has_memory(script->locations.builder, false);
        return 0;
    }
    char word[LONGEST_THREAD_NAME + 1] = "";
    const struct text command = {word, heading->thread_name.length + 1};
    memcpy(word, heading->thread_name.bytes, heading->thread_name.length);
    if (*process == NO_INDEX)
        *process = builder_add_process(builder, pid, command);
    if (*thread == NO_INDEX)
        *thread = builder_add_thread(builder, *process, tid, heading->thread_name);
    uint32_t name = builder_text(builder, heading->thread_name);
    if (builder->failure != BUILDER_WORKS)
        return 0;
    builder->threads.at[*thread].thread.name = name;
    if (tid == pid)
        builder->processes.at[*process].command = builder_text(builder, command);
    builder->processes.at[*process].samples++;
    return *thread;
}

/* Symbols and paths may both hold spaces and brackets. Returns where "+0x14 (" is, or NULL. */
static char *find_symbol_end(char *symbol)
{
    for (char *at = symbol; (at = strstr(at, "+0x")); at++)
        if (strncmp(at + 3 + strspn(at + 3, HEX_DIGITS), " (", 2) == 0)
            return at;
    return NULL;
}

static bool parse_frame(struct perf_script *script, char *frame, bool is_return_address,
                        struct location *location, bool *is_kernel)
{
    char *symbol;
    uint64_t address = strtoull(frame, &symbol, 16);
    uint64_t distance = 0;
    char *last = frame + strlen(frame) - 1;
    if (symbol == frame || !take_word(&symbol, " ") || *last != ')')
        return false;
    char *path = symbol;
    bool is_unknown = take_word(&path, "[unknown] (");
    if (!is_unknown) {
        char *end = find_symbol_end(symbol);
        if (!end || end == symbol)
            return false;
        *end = '\0';
        distance = strtoull(end + 1, &path, 16);
        if (!take_word(&path, " ("))
            return false;
    }
    *last = '\0';
    const struct perf_meaning *meaning = meaning_of(script, path);
    struct located_binary *binary =
        locations_binary(&script->locations, strcmp(path, "[unknown]") == 0 ? "" : path,
                         meaning && meaning->build_id ? meaning->build_id : "");
    *is_kernel = address >> 63;
    *location = is_unknown ? locations_unnamed(&script->locations, binary)
                           : locations_in_symbol(&script->locations, binary, symbol, distance,
                                                 address, is_return_address);
    return true;
}

static bool read_frame(struct perf_script *script, char *frame)
{
    struct perf_meaning *meaning = meaning_of(script, frame);
    if (!meaning)
        return true;
    size_t index = (size_t)(meaning - script->meanings.at);
    /* The kernel is entered between any two instructions, not by a call. */
    bool is_return_address = script->locations.stack.count > 0 && !script->is_in_kernel;
    struct location location = meaning->locations[is_return_address];
    script->is_in_kernel = meaning->is_kernel;
    if (location.count == 0 &&
        !parse_frame(script, frame, is_return_address, &location, &script->is_in_kernel))
        return false;
    script->meanings.at[index].locations[is_return_address] = location;
    script->meanings.at[index].is_kernel = script->is_in_kernel;
    builder_has_memory(script->locations.builder, ARRAY_APPEND(script->locations.stack, location));
    return true;
}

static void end_sample(struct perf_script *script)
{
    struct locations *locations = &script->locations;
    if (script->has_sample && locations->stack.count == 0) {
        struct location unknown = locations_unnamed(locations, NULL);
        builder_has_memory(locations->builder, ARRAY_APPEND(locations->stack, unknown));
    }
    if (script->has_sample)
        locations_charge(locations, script->thread, script->column, &script->period, 1);
    script->has_sample = false;
    locations->stack.count = 0;
}

static bool understand_line(struct perf_script *script, char *line)
{
    struct heading heading;
    if (line[0] == '\t' && script->has_sample)
        return read_frame(script, line + strspn(line, "\t "));
    end_sample(script);
    /* A short line is empty, or the start of a thread's name that has a line break in it. */
    if (!parse_heading(line, !script->lacks_times, &heading))
        return strlen(line) <= LONGEST_THREAD_NAME;
    if (!heading.event) {
        script->lost_samples = saturating_sum(script->lost_samples, heading.period);
        return true;
    }
    script->column = column_of(script, heading.event);
    script->thread = thread_of(script, &heading);
    script->period = heading.period;
    script->has_sample = true;
    script->first_ns = smaller_of(script->first_ns, heading.ns);
    script->last_ns = larger_of(script->last_ns, heading.ns);
    return !heading.frame[0] || read_frame(script, heading.frame);
}

bool perf_script_read_line(struct perf_script *script, char *line)
{
    script->line_number++;
    if (understand_line(script, line))
        return true;
    char shown[200];
    safe_text_into(shown, sizeof shown, text_of_string(line), KEEP_NO_CONTROLS);
    fail(script->import->error,
         "line %" PRIu64 " of what `perf script` prints for %s is no sample or frame: \"%s\".",
         script->line_number, script->import->label, shown);
    return advise(script->import->error, "Record it with plain `perf record -g`.");
}

/* perf does not tell when each process ran, so each gets the length of the recording. */
static void describe_processes(struct perf_script *script)
{
    struct builder *builder = &script->builder;
    const struct profile_warning lost = {script->lost_samples, WARNING_SAMPLES_LOST, NO_INDEX,
                                         .file = NO_INDEX};
    for (uint32_t i = 0; i < builder->processes.count; i++)
        builder->processes.at[i].elapsed_ticks = script->last_ns - script->first_ns;
    if (lost.count > 0 && builder->processes.count > 0)
        builder_has_memory(script->locations.builder,
                           ARRAY_APPEND(builder->processes.at[0].warnings, lost));
    /* The first event that has samples is the usual one. */
    for (uint32_t i = builder->sums.count; i-- > 0;)
        if (builder->sums.at[i] > 0)
            builder->common.usual_column = i;
}

bool perf_script_finish(struct perf_script *script, bool has_succeeded)
{
    const struct import *import = script->import;
    struct builder *builder = &script->builder;
    end_sample(script);
    describe_processes(script);
    locations_finish(&script->locations);
    profile_free(&script->seen);
    free(script->meanings.at);
    index_map_free(&script->processes_by_pid);
    index_map_free(&script->threads_by_ids);
    if (has_succeeded && (builder->processes.count > 0 || builder->failure != BUILDER_WORKS))
        return builder_finish(builder, import->label, import->error);
    builder_free(builder);
    if (!has_succeeded)
        return false;
    fail(import->error, "%s has no samples.", import->label);
    return advise(import->error, "Record for longer, or at a higher rate with `perf record -F`.");
}
