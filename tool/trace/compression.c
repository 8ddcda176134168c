#include "trace/compression.h"

uint8_t *byte_list_reserve(byte_list *list, size_t size)
{
    uint64_t wanted = (uint64_t)list->count + size + 1;
    if (wanted > list->capacity) {
        uint8_t *grown = wanted <= UINT32_MAX ? realloc(list->at, wanted) : NULL;
        if (!grown)
            return NULL;
        list->at = grown;
        list->capacity = (uint32_t)wanted;
    }
    return list->at + list->count;
}

ZSTD_CCtx *compressor_create(void)
{
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (compressor) {
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    }
    return compressor;
}

bool compress_parts(ZSTD_CCtx *compressor, const struct bytes *parts, size_t count, byte_list *to)
{
    /* A part that ends a block gets a code of its own, which pays only for a long one. */
    enum { SHORTEST_BLOCK = 1024 };
    size_t size = 0;
    size_t room = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].size;
        room += ZSTD_compressBound(parts[i].size);
    }
    ZSTD_outBuffer out = {byte_list_reserve(to, room), room, 0};
    ZSTD_CCtx_reset(compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setPledgedSrcSize(compressor, size);
    for (size_t i = 0; out.dst && i < count; i++) {
        ZSTD_inBuffer in = {parts[i].at, parts[i].size, 0};
        ZSTD_EndDirective then = i + 1 == count                   ? ZSTD_e_end
                                 : parts[i].size < SHORTEST_BLOCK ? ZSTD_e_continue
                                                                  : ZSTD_e_flush;
        size_t left = ZSTD_compressStream2(compressor, &out, &in, then);
        if (ZSTD_isError(left) || in.pos < in.size || (then == ZSTD_e_end && left > 0))
            return false;
    }
    to->count += (uint32_t)out.pos;
    return out.dst != NULL;
}

enum read_result decompress_frame(ZSTD_DCtx *decompressor, struct bytes from, size_t most,
                                  byte_list *to)
{
    /* The least that a block takes is four bytes. */
    enum { GREATEST_RATIO = ZSTD_BLOCKSIZE_MAX / 4 };
    size_t packed_size = ZSTD_findFrameCompressedSize(from.at, from.size);
    unsigned long long size = ZSTD_getFrameContentSize(from.at, from.size);
    to->count = 0;
    if (ZSTD_isError(packed_size) || size > most || size / GREATEST_RATIO > packed_size)
        return READ_DAMAGED;
    if (!byte_list_reserve(to, size))
        return READ_NO_MEMORY;
    if (ZSTD_decompressDCtx(decompressor, to->at, size, from.at, packed_size) != size)
        return READ_ALTERED;
    to->count = (uint32_t)size;
    return READ_OK;
}
