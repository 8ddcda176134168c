/* The blocks that are in use, by their addresses. */
#ifndef LAPSE_MEMORY_BLOCKS_H
#define LAPSE_MEMORY_BLOCKS_H

#include "os/compiler.h"

struct block {
    uint64_t address; /* 0 for none */
    uint64_t bytes;   /* that it stands for */
    uint32_t site;
};

/* Zero is an empty one. */
struct blocks {
    struct block *places;
    size_t count, size;
};

/* There must be none at its address yet. Returns false without memory. */
bool blocks_add(struct blocks *blocks, struct block block);
struct block blocks_remove(struct blocks *blocks, uint64_t address);

#endif
