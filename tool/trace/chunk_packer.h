/*
 * Makes a chunk of a stream's entries. A large one also gets an outline, which is the entries
 * thinned, and their sums by step. Those answer most questions about a long stretch of time.
 */
#ifndef LAPSE_TRACE_CHUNK_PACKER_H
#define LAPSE_TRACE_CHUNK_PACKER_H

#include "trace/columns.h"

/* Zero, with a compressor. */
struct chunk_packer {
    ZSTD_CCtx *compressor;
    byte_list scratch;
    struct entry_list brief;         /* the outline, and then the sums */
    ARRAY_OF(uint32_t) sums_by_step; /* one more than their places; two for each step */
    bool is_out_of_memory;
};

/* Fills the rest of a record that names its stream, and adds what follows it to `to`. */
bool chunk_pack(struct chunk_packer *packer, const struct entry_list *list,
                struct trace_record *record, byte_list *to);
void chunk_packer_free(struct chunk_packer *packer);

#endif
