/* Turns bytes into zstd frames, each with its size and a checksum, and back. */
#ifndef LAPSE_TRACE_COMPRESSION_H
#define LAPSE_TRACE_COMPRESSION_H

#include "profile/containers.h"
#include "profile/reading.h"

#include <zstd.h>

typedef ARRAY_OF(uint8_t) byte_list;

struct bytes {
    const void *at;
    size_t size;
};

/* Makes room for `size` more bytes, without counting them. Returns where, or NULL. */
uint8_t *byte_list_reserve(byte_list *list, size_t size);

/* NULL without memory. */
ZSTD_CCtx *compressor_create(void);
/* Adds one frame that holds the parts. Returns whether there was memory. */
bool compress_parts(ZSTD_CCtx *compressor, const struct bytes *parts, size_t count, byte_list *to);
/* Replaces `to` with the content of the frame that `from` begins with. */
enum read_result decompress_frame(ZSTD_DCtx *decompressor, struct bytes from, size_t most,
                                  byte_list *to);

#endif
