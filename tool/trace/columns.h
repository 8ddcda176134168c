/*
 * A list of entries as bytes. Each field has a column of its own, and times are told as distances
 * from earlier ones, so that what is left compresses well.
 */
#ifndef LAPSE_TRACE_COLUMNS_H
#define LAPSE_TRACE_COLUMNS_H

#include "trace/compression.h"
#include "trace/entry.h"
#include "trace/format.h"

enum column { SHAPES, STEPS, STARTS, ENDS, MERGES, VALUES, TEXTS, ENTRY_COLUMNS };

enum {
    LONGEST_NUMBER = 10,
    MOST_COLUMN_BYTES =
        MOST_ENTRIES_IN_CHUNK * (2 * ENTRY_COLUMNS * LONGEST_NUMBER + LABEL_TEXT_MAX)
};

/* Adds the list to `to` as one frame. `scratch` is kept for the next call. */
bool columns_pack(const struct entry_list *list, ZSTD_CCtx *compressor, byte_list *scratch,
                  byte_list *to);
/* Replaces the list with the entries in a frame's content. */
enum read_result columns_decode(struct bytes content, struct entry_list *list);
/* Much faster: entries that have nothing but its texts and values, which need not belong together.
 */
enum read_result columns_decode_labels(struct bytes content, struct entry_list *list);

#endif
