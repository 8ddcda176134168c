#include "trace/file.h"

#include "lapse.h"
#include "trace/columns.h"

#include <sys/stat.h>
#include <unistd.h>

static bool read_at(int descriptor, uint64_t offset, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t part = pread(descriptor, (char *)to + done, size - done, (off_t)(offset + done));
        if (part <= 0)
            return false;
        done += (size_t)part;
    }
    return true;
}

bool trace_file_is_at(int descriptor)
{
    char magic[sizeof TRACE_MAGIC - 1];
    return read_at(descriptor, 0, magic, sizeof magic) &&
           memcmp(magic, TRACE_MAGIC, sizeof magic) == 0;
}

static bool explain_result(const struct trace_file *file, enum read_result result,
                           struct error *error)
{
    if (result == READ_OK)
        return true;
    if (result == READ_NO_MEMORY)
        return fail_for_memory(error);
    if (result == READ_NEWER) {
        fail(error, "%s was written by a newer lapse.", file->label);
        return advise(error, "This is lapse " LAPSE_VERSION "; upgrade to read it.");
    }
    if (result == READ_TOO_MANY_PROCESSES || result == READ_TOO_MANY_THREADS) {
        fail(error, "%s takes the profile past the limit of its processes or threads.",
             file->label);
        return advise(error, "Read fewer profiles at once.");
    }
    fail(error, "%s is %s.", file->label,
         result == READ_TRUNCATED ? "truncated: a part of its trace is missing"
                                  : "damaged: a part of its trace cannot be read");
    return advise(error, "Copy it again as binary data, or record it again.");
}

struct stored_stream *trace_file_stream(const struct stored_process *process,
                                        struct stream_name name)
{
    uint32_t index = index_map_get(&process->streams_by_name, stream_key(name));
    return index == NO_INDEX ? NULL : &process->streams.at[index];
}

/* Returns NULL without memory. */
static struct stored_stream *find_or_add_stream(struct stored_process *process,
                                                struct stream_name name)
{
    uint32_t *index = index_map_slot(&process->streams_by_name, stream_key(name));
    return ARRAY_APPEND_IF_NEW(process->streams, index, (struct stored_stream){0})
               ? &process->streams.at[*index]
               : NULL;
}

static bool index_record(struct trace_file *file, struct chunk chunk)
{
    const struct trace_record *record = &chunk.record;
    bool is_of_stream = (record->kind == RECORD_CHUNK || record->kind == RECORD_GAP) &&
                        record->stream_kind < STREAM_KINDS;
    if (!is_of_stream && record->kind != RECORD_SLOT)
        return true;
    uint32_t *index = index_map_slot(&file->processes_by_identity, record->process);
    if (!ARRAY_APPEND_IF_NEW(file->processes, index,
                             (struct stored_process){.file = file, .identity = record->process}))
        return false;
    struct stored_process *process = &file->processes.at[*index];
    if (!is_of_stream)
        return ARRAY_APPEND(process->slots, chunk);
    struct stream_name name = {record->process, record->thread, record->stream_kind};
    struct stored_stream *stream = find_or_add_stream(process, name);
    if (!stream)
        return false;
    chunk_list *list = record->kind == RECORD_GAP ? &stream->gaps : &stream->chunks;
    return ARRAY_APPEND(*list, chunk);
}

static bool is_sound(const struct trace_record *record)
{
    return record->checksum == record_checksum(record) && record->from <= record->to &&
           record->grain_bits < 64 &&
           (uint64_t)record->outline_size + record->sums_size <= record->size;
}

static enum read_result index_records(struct trace_file *file)
{
    struct trace_header header;
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0 ||
        !read_at(file->descriptor, 0, &header, sizeof header))
        return READ_TRUNCATED;
    if (header.version != TRACE_VERSION)
        return header.version > TRACE_VERSION ? READ_NEWER : READ_DAMAGED;
    file->whole_size = sizeof header;
    for (struct chunk chunk;
         read_at(file->descriptor, file->whole_size, &chunk.record, sizeof chunk.record);) {
        chunk.offset = file->whole_size + sizeof chunk.record;
        if (!is_sound(&chunk.record) || chunk.offset + chunk.record.size > (uint64_t)facts.st_size)
            break;
        if (!index_record(file, chunk))
            return READ_NO_MEMORY;
        file->whole_size = chunk.offset + chunk.record.size;
        file->has_end = chunk.record.kind == RECORD_END;
    }
    return READ_OK;
}

/* Leaves the content of the frame there in `unpacked`. */
static enum read_result unpack_at(struct trace_file *file, uint64_t offset, size_t size,
                                  size_t most)
{
    uint8_t *packed = byte_list_reserve(&file->packed, size);
    if (!packed)
        return READ_NO_MEMORY;
    if (!read_at(file->descriptor, offset, packed, size))
        return READ_TRUNCATED;
    return decompress_frame(file->decompressor, (struct bytes){packed, size}, most,
                            &file->unpacked);
}

static int newest_slot_first(const void *left, const void *right)
{
    return compare_numbers(((const struct chunk *)right)->record.count,
                           ((const struct chunk *)left)->record.count);
}

/* A slot's serial goes into its record's `count`. One that was never filled has 0. */
static void sort_slots(const struct trace_file *file, chunk_list *slots)
{
    for (uint32_t i = 0; i < slots->count; i++) {
        struct trace_record *slot = &slots->at[i].record;
        if (slot->size < sizeof slot->count ||
            !read_at(file->descriptor, slots->at[i].offset, &slot->count, sizeof slot->count))
            slot->count = 0;
    }
    ARRAY_SORT(*slots, newest_slot_first);
}

/* What came before the last clear, or after the state, has no figures and may have no names. */
static void keep_records_of_state(chunk_list *list, const struct state_notes *notes)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (list->at[i].record.clears == (uint32_t)notes->clears &&
            (notes->whole_size == 0 || list->at[i].offset <= notes->whole_size))
            list->at[kept++] = list->at[i];
    list->count = kept;
}

static bool apply_notes(struct stored_process *process, const struct state_notes *notes)
{
    process->has_state = true;
    process->lacks_last_entries =
        notes->whole_size == 0 || notes->whole_size > process->file->whole_size;
    for (uint32_t i = 0; i < process->streams.count; i++) {
        keep_records_of_state(&process->streams.at[i].chunks, notes);
        keep_records_of_state(&process->streams.at[i].gaps, notes);
    }
    for (uint32_t i = 0; i < notes->shifts.count; i++) {
        struct stored_stream *stream = trace_file_stream(process, notes->shifts.at[i].stream);
        if (stream)
            stream->shift_ticks = notes->shifts.at[i].ticks;
    }
    for (const struct open_entry *open = notes->open.at;
         open && open < notes->open.at + notes->open.count; open++) {
        struct stored_stream *stream =
            find_or_add_stream(process, (struct stream_name){0, open->thread, STREAM_CALLS});
        if (!stream || !ARRAY_APPEND(stream->open, open->entry))
            return false;
        stream->open.at[stream->open.count - 1].depth = stream->open.count - 1;
    }
    return true;
}

static bool is_damage(enum read_result result)
{
    return result == READ_DAMAGED || result == READ_ALTERED || result == READ_TRUNCATED;
}

/* A writer may have been killed in a slot, or be in it now. An older state then serves. */
static enum read_result read_state(struct stored_process *process, const struct reading *reading,
                                   struct profile *profile)
{
    struct trace_file *file = process->file;
    struct state_notes notes = {0};
    enum read_result result = READ_TRUNCATED;
    sort_slots(file, &process->slots);
    for (uint32_t i = 0; i < process->slots.count && is_damage(result); i++) {
        const struct chunk *slot = &process->slots.at[i];
        if (slot->record.count == 0)
            break;
        result = unpack_at(file, slot->offset + sizeof slot->record.count,
                           slot->record.size - sizeof slot->record.count, REGION_MAX_SIZE);
        if (result == READ_OK)
            result = state_read((struct bytes){file->unpacked.at, file->unpacked.count}, reading,
                                profile, &notes, &process->counters);
        /* The end vouches for the newest. */
        file->has_end &= result == READ_OK;
    }
    if (result == READ_OK && !apply_notes(process, &notes))
        result = READ_NO_MEMORY;
    state_notes_free(&notes);
    return result;
}

static enum read_result read_states(struct trace_file *file, const struct reading *reading,
                                    struct profile *profile)
{
    enum read_result whole = READ_TRUNCATED;
    for (uint32_t i = 0; i < file->processes.count; i++) {
        enum read_result result = read_state(&file->processes.at[i], reading, profile);
        if (result != READ_OK && !is_damage(result))
            return result;
        file->has_end &= result == READ_OK;
        whole = whole == READ_OK ? whole : result;
    }
    return whole;
}

struct trace_file *trace_file_open(int descriptor, const char *label, const struct reading *reading,
                                   struct profile *profile, struct error *error)
{
    uint32_t before = profile->processes.count;
    struct trace_file *file = calloc(1, sizeof *file);
    if (!file) {
        close(descriptor);
        fail_for_memory(error);
        return NULL;
    }
    file->descriptor = descriptor;
    file->label = strdup(label);
    file->decompressor = ZSTD_createDCtx();
    enum read_result result =
        file->label && file->decompressor ? index_records(file) : READ_NO_MEMORY;
    if (explain_result(file, result == READ_OK ? read_states(file, reading, profile) : result,
                       error))
        return file;
    profile_keep_processes(profile, before);
    trace_file_close(file);
    return NULL;
}

bool trace_file_load(struct trace_file *file, const struct chunk *chunk, enum chunk_part part,
                     struct entry_list *list, struct error *error)
{
    const struct trace_record *record = &chunk->record;
    const uint32_t bounds[] = {0, record->outline_size, record->outline_size + record->sums_size,
                               record->size};
    size_t frame = smaller_of(part, CHUNK_ENTRIES);
    enum read_result result = unpack_at(file, chunk->offset + bounds[frame],
                                        bounds[frame + 1] - bounds[frame], MOST_COLUMN_BYTES);
    if (result == READ_OK)
        result = (part == CHUNK_LABELS ? columns_decode_labels : columns_decode)(
            (struct bytes){file->unpacked.at, file->unpacked.count}, list);
    return explain_result(file, result, error);
}

void trace_file_close(struct trace_file *file)
{
    for (uint32_t at = 0; at < file->processes.count; at++) {
        struct stored_process *process = &file->processes.at[at];
        for (uint32_t i = 0; i < process->streams.count; i++) {
            free(process->streams.at[i].chunks.at);
            free(process->streams.at[i].gaps.at);
            free(process->streams.at[i].open.at);
        }
        free(process->streams.at);
        free(process->slots.at);
        index_map_free(&process->streams_by_name);
        index_map_free(&process->counters);
    }
    free(file->processes.at);
    index_map_free(&file->processes_by_identity);
    ZSTD_freeDCtx(file->decompressor);
    free(file->packed.at);
    free(file->unpacked.at);
    free(file->label);
    close(file->descriptor);
    free(file);
}
