#include "trace/writer.h"

#include "trace/appender.h"
#include "trace/chunk_packer.h"
#include "trace/state.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct stream {
    struct trace_writer *writer; /* NULL once that has started over */
    struct stream_name name;
    struct entry_list unwritten;
    ARRAY_OF(struct entry) open;
    uint64_t clears;
    uint64_t shift_ticks;
    /* Of frames: how many it has been told of since the last clear, and when the last ended. */
    uint64_t frame_count;
    uint64_t frames_end;
};

struct written_process {
    ARRAY_OF(struct stream *) streams;
    struct index_map streams_by_name;
    struct slots slots;
};

struct trace_writer {
    struct appender file;
    struct chunk_packer packer;
    byte_list packed;
    ARRAY_OF(struct written_process) processes;
    struct index_map processes_by_identity;
};

static bool has_memory(struct trace_writer *writer, bool had_enough)
{
    appender_fail(&writer->file, had_enough ? 0 : ENOMEM);
    return had_enough;
}

/* Other saves wait for the run's end, and so can spare a file that the program has used. */
static bool check_path(const char *path, struct error *error)
{
    char start[sizeof REGION_MAGIC - 1] = "";
    struct stat file;
    if (stat(path, &file) != 0)
        return true;
    if (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode)) {
        fail(error, "'%s' is a pipe, and a trace is written in place.", path);
        return advise(error, "Give -o a file.");
    }
    int descriptor = file.st_size > 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    bool is_profile = descriptor >= 0 && read(descriptor, start, sizeof start) == sizeof start &&
                      memcmp(start, REGION_MAGIC, sizeof start) == 0;
    if (descriptor >= 0)
        close(descriptor);
    if (file.st_size == 0 || is_profile)
        return true;
    fail(error, "'%s' is not a profile, and a trace would replace it as the program starts.", path);
    return advise(error, "Delete it, or give -o another file.");
}

struct trace_writer *trace_writer_create(const char *path, struct error *error)
{
    if (!check_path(path, error))
        return NULL;
    struct trace_writer *writer = calloc(1, sizeof *writer);
    if (writer) {
        writer->file = (struct appender){.path = strdup(path), .descriptor = -1};
        writer->packer.compressor = compressor_create();
    }
    if (writer && writer->file.path && writer->packer.compressor)
        return writer;
    if (writer)
        trace_writer_finish(writer, NULL, error);
    fail_for_memory(error);
    return NULL;
}

static struct written_process *find_process(struct trace_writer *writer, uint64_t identity)
{
    uint32_t *index = index_map_slot(&writer->processes_by_identity, identity);
    return has_memory(writer,
                      ARRAY_APPEND_IF_NEW(writer->processes, index, (struct written_process){0}))
               ? &writer->processes.at[*index]
               : NULL;
}

struct stream *trace_writer_stream(struct trace_writer *writer, struct stream_name name)
{
    struct written_process *process = find_process(writer, name.process);
    uint32_t *index = process ? index_map_slot(&process->streams_by_name, stream_key(name)) : NULL;
    if (index && *index != NO_INDEX)
        return process->streams.at[*index];
    struct stream *stream = index ? calloc(1, sizeof *stream) : NULL;
    if (!has_memory(writer, stream && ARRAY_APPEND(process->streams, stream))) {
        free(stream);
        return NULL;
    }
    *stream = (struct stream){writer, name, .clears = 0};
    *index = process->streams.count - 1;
    return stream;
}

static struct trace_record record_of_stream(const struct stream *stream, enum record_kind kind)
{
    return (struct trace_record){.kind = (uint8_t)kind,
                                 .process = stream->name.process,
                                 .thread = stream->name.thread,
                                 .stream_kind = (uint8_t)stream->name.kind,
                                 .clears = (uint32_t)stream->clears};
}

static void write_chunk(struct stream *stream)
{
    struct trace_writer *writer = stream->writer;
    struct trace_record record = record_of_stream(stream, RECORD_CHUNK);
    writer->packed.count = 0;
    if (stream->unwritten.entries.count > 0 && writer->file.cause == 0 &&
        has_memory(writer,
                   chunk_pack(&writer->packer, &stream->unwritten, &record, &writer->packed)))
        appender_add(&writer->file, record,
                     (struct bytes){writer->packed.at, writer->packed.count});
    entry_list_empty(&stream->unwritten);
}

void stream_add(struct stream *stream, const struct entry *entry, const struct region_label *label,
                uint32_t label_flags)
{
    if (!stream || !stream->writer)
        return;
    struct entry_list *list = &stream->unwritten;
    uint32_t number = label_flags ? label_store_add(&list->labels, label, label_flags) : 0;
    if (number == NO_INDEX || !ARRAY_APPEND(list->entries, (struct entry){.count = 1})) {
        has_memory(stream->writer, false);
        return;
    }
    /* Field by field, as a wider load would wait for the caller's stores. */
    struct entry *added = &list->entries.at[list->entries.count - 1];
    added->start = entry->start;
    added->end = larger_of(entry->start, entry->end);
    added->ticks = added->end - added->start;
    added->step = load_relaxed(&entry->step);
    added->depth = entry->depth;
    added->is_wait = entry->is_wait;
    added->label = number;
    if (list->entries.count == MOST_ENTRIES_IN_CHUNK)
        write_chunk(stream);
}

void stream_set_open(struct stream *stream, const struct entry *entries, uint32_t count)
{
    if (!stream || !stream->writer)
        return;
    stream->open.count = 0;
    for (uint32_t i = 0; i < count; i++)
        has_memory(stream->writer, ARRAY_APPEND(stream->open, entries[i]));
}

void stream_add_gap(struct stream *stream, uint64_t from, uint64_t to, uint64_t count)
{
    if (!stream || !stream->writer)
        return;
    struct trace_record record = record_of_stream(stream, RECORD_GAP);
    record.from = from;
    record.to = larger_of(from, to);
    record.count = count;
    appender_add(&stream->writer->file, record, (struct bytes){NULL, 0});
}

void stream_set_shift(struct stream *stream, uint64_t ticks)
{
    if (stream)
        stream->shift_ticks = ticks;
}

void stream_set_clears(struct stream *stream, uint64_t clears)
{
    if (!stream || !stream->writer || stream->clears == clears)
        return;
    write_chunk(stream);
    stream->clears = clears;
    stream->frame_count = stream->frames_end = 0;
}

void stream_add_frames(struct stream *stream, const struct history *history)
{
    if (!stream || history->clears < stream->clears)
        return;
    stream_set_clears(stream, history->clears);
    if (history->count <= stream->frame_count)
        return;
    uint32_t count =
        (uint32_t)smaller_of(history->count - stream->frame_count, history->frames.count);
    uint64_t lost = history->count - stream->frame_count - count;
    uint64_t start = history_start_of_last(history, count);
    if (lost > 0)
        stream_add_gap(stream, stream->frames_end, start, lost);
    /* Otherwise the last end is the surer start: a frame may end while its history is read. */
    if (lost > 0 || stream->frame_count == 0)
        stream->frames_end = larger_of(stream->frames_end, start);
    while (count-- > 0) {
        struct entry frame = {.start = stream->frames_end +
                                       history_frame_ago(history, count)->pause_ticks};
        frame.end = stream->frames_end = frame.start + history_frame_ago(history, count)->ticks;
        stream_add(stream, &frame, NULL, 0);
    }
    stream->frame_count = history->count;
}

static void add_frames(struct trace_writer *writer, const struct profile_process *process)
{
    for (uint32_t i = 0; i <= process->frame_sets.count; i++) {
        const struct profile_frame_set *set = i > 0 ? &process->frame_sets.at[i - 1] : NULL;
        const struct history *history = set ? &set->history : &process->history;
        const struct stream_name name = {process->facts.identity, i, STREAM_FRAMES};
        if (history->frames.count > 0)
            stream_add_frames(trace_writer_stream(writer, name), history);
    }
}

/* The first process is most often the one that grows, and needs its slot on a full disk. */
static size_t room_to_grow(const struct trace_writer *writer, const struct profile_process *process)
{
    enum { FOR_ITS_END = 128, FOR_THE_FIRST = 8192 };
    if (process->state != PROCESS_RUNNING)
        return FOR_ITS_END;
    return writer->packed.count + (writer->processes_by_identity.count == 1 ? FOR_THE_FIRST : 0);
}

static void save_process(struct trace_writer *writer, const struct profile *profile, uint32_t index)
{
    const struct profile_process *process = &profile->processes.at[index];
    uint64_t identity = process->facts.identity;
    add_frames(writer, process);
    struct written_process *written = find_process(writer, identity);
    struct state_notes notes = {.clears = process->history.clears};
    for (uint32_t i = 0; written && i < written->streams.count; i++) {
        struct stream *stream = written->streams.at[i];
        write_chunk(stream);
        /* So memory follows the entries since the last save, not the number of threads. */
        entry_list_free(&stream->unwritten);
        for (uint32_t at = 0; at < stream->open.count; at++)
            has_memory(writer, ARRAY_APPEND(notes.open, (struct open_entry){stream->name.thread,
                                                                            stream->open.at[at]}));
        if (stream->shift_ticks != 0)
            has_memory(writer, ARRAY_APPEND(notes.shifts, (struct stream_shift){
                                                              stream->name, stream->shift_ticks}));
    }
    notes.whole_size =
        writer->file.cause ? 0 : larger_of(writer->file.size, sizeof(struct trace_header));
    writer->packed.count = 0;
    int cause = state_pack(profile, index, &notes, writer->packer.compressor, &writer->packed);
    appender_fail(&writer->file, cause);
    if (written && cause == 0)
        appender_put_state(&writer->file, &written->slots, identity,
                           (struct bytes){writer->packed.at, writer->packed.count},
                           room_to_grow(writer, process));
    state_notes_free(&notes);
}

void trace_writer_save(struct trace_writer *writer, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->processes.count; i++)
        save_process(writer, profile, i);
}

void trace_writer_start_over(struct trace_writer *writer)
{
    for (uint32_t at = 0; at < writer->processes.count; at++)
        for (uint32_t i = 0; i < writer->processes.at[at].streams.count; i++)
            writer->processes.at[at].streams.at[i]->writer = NULL;
    index_map_free(&writer->processes_by_identity);
    appender_empty(&writer->file);
}

static void free_writer(struct trace_writer *writer)
{
    for (uint32_t at = 0; at < writer->processes.count; at++) {
        struct written_process *process = &writer->processes.at[at];
        for (uint32_t i = 0; i < process->streams.count; i++) {
            entry_list_free(&process->streams.at[i]->unwritten);
            free(process->streams.at[i]->open.at);
            free(process->streams.at[i]);
        }
        free(process->streams.at);
        index_map_free(&process->streams_by_name);
    }
    free(writer->processes.at);
    index_map_free(&writer->processes_by_identity);
    chunk_packer_free(&writer->packer);
    free(writer->packed.at);
    free(writer->file.path);
    free(writer);
}

bool trace_writer_finish(struct trace_writer *writer, const struct profile *profile,
                         struct error *error)
{
    struct appender *file = &writer->file;
    if (profile) {
        trace_writer_save(writer, profile);
        appender_add(file, (struct trace_record){.kind = RECORD_END}, (struct bytes){NULL, 0});
    }
    bool has_records = file->size > sizeof(struct trace_header);
    appender_close(file);
    bool is_whole = file->cause == 0;
    if (!is_whole) {
        fail(error, "cannot save all of the trace '%s': %s.", file->path, strerror(file->cause));
        advise(error, "%sGive -o a file on a disk that has room, and that you can write to.",
               has_records ? "It opens, with the calls up to then. " : "");
    }
    free_writer(writer);
    return is_whole;
}
