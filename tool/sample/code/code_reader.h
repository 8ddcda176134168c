/* The code of the process that a sample is from, by the addresses that it has there. */
#ifndef LAPSE_CODE_CODE_READER_H
#define LAPSE_CODE_CODE_READER_H

#include "sample/code/counted_code.h"

enum { RECENT_POINTS = 256 };

struct code_reader {
    struct modules *modules;
    struct counted_code *counted; /* or NULL */
    const address_space *space;
    struct process_memory memory;
    const struct module *checked_module;
    uint64_t serial; /* of the sample */
    /* Recursion asks for the same few addresses thousands of times. */
    struct recent_point {
        uint64_t address, serial;
        uint32_t point;
    } recent[RECENT_POINTS];
};

/* For each sample. */
void code_reader_start(struct code_reader *code, const address_space *space, uint32_t pid,
                       uint32_t tid);
/* Returns an index of a code point, or NO_INDEX if there is no code there. */
uint32_t code_point_at(struct code_reader *code, uint64_t address);
uint32_t code_zone_at(struct code_reader *code, uint64_t address);
/* Whether it comes from a binary that can be read. A JIT's code does not. */
bool code_is_in_file(struct code_reader *code, uint64_t address);
/* Copies `size` bytes from `address + from` on. Those that are unknown, or lie outside the mapping
 * that holds `address`, are 0. Returns false if all are. */
bool code_copy(struct code_reader *code, uint64_t address, int64_t from, uint8_t *bytes,
               size_t size);
/* Where the binary that holds the address starts to run, or 0. */
uint64_t code_entry_near(struct code_reader *code, uint64_t address);

#endif
