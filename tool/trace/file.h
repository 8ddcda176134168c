/* One trace file, open for reading: its processes, and an index of its chunks. It trusts nothing.
 */
#ifndef LAPSE_TRACE_FILE_H
#define LAPSE_TRACE_FILE_H

#include "cli/error.h"
#include "trace/format.h"
#include "trace/state.h"

struct chunk {
    struct trace_record record;
    uint64_t offset; /* of what follows the record */
};

typedef ARRAY_OF(struct chunk) chunk_list;

struct stored_stream {
    chunk_list chunks;
    chunk_list gaps;
    ARRAY_OF(struct entry) open; /* if the state has them, and not its profile */
    uint64_t shift_ticks;
};

struct stored_process {
    struct trace_file *file;
    uint64_t identity;
    ARRAY_OF(struct stored_stream) streams;
    struct index_map streams_by_name;
    chunk_list slots;
    struct index_map counters; /* their places in the process, by their numbers in entries */
    bool has_state;
    bool lacks_last_entries; /* its state is newer than they are */
};

struct trace_file {
    char *label; /* how messages name it */
    int descriptor;
    uint64_t whole_size; /* up to the first record that is cut off or damaged */
    bool has_end;
    ARRAY_OF(struct stored_process) processes;
    struct index_map processes_by_identity;
    ZSTD_DCtx *decompressor;
    byte_list packed, unpacked;
};

/* The last is only a quick look at its entries; see columns_decode_labels. */
enum chunk_part { CHUNK_OUTLINE, CHUNK_SUMS, CHUNK_ENTRIES, CHUNK_LABELS };

bool trace_file_is_at(int descriptor);
/* Adds its processes to the profile. It takes over the descriptor, and returns NULL on failure. */
struct trace_file *trace_file_open(int descriptor, const char *label, const struct reading *reading,
                                   struct profile *profile, struct error *error);
/* NULL if it has none such. */
struct stored_stream *trace_file_stream(const struct stored_process *process,
                                        struct stream_name name);
/* Replaces the list with that part, as it is stored. */
bool trace_file_load(struct trace_file *file, const struct chunk *chunk, enum chunk_part part,
                     struct entry_list *list, struct error *error);
void trace_file_close(struct trace_file *file);

#endif
