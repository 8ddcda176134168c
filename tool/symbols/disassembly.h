/* The instructions of a piece of code, from objdump. */
#ifndef LAPSE_SYMBOLS_DISASSEMBLY_H
#define LAPSE_SYMBOLS_DISASSEMBLY_H

#include "symbols/code.h"
#include "symbols/source_files.h"

struct code_cost {
    uint64_t self;
    uint64_t called; /* in what is called from there */
};

/* Where inlined functions are zones, an instruction belongs to only one of them. */
enum instruction_owner { OWNED_BY_LISTED, OWNED_BY_CALLEE, OWNED_BY_OTHER };

struct instruction {
    uint64_t address;
    char *text;
    struct code_cost cost;
    struct place place;     /* the line that it is listed under */
    struct place innermost; /* the line that the compiler and callgrind give it */
    const char *inlined;    /* the function called at `place` that it is a part of, or NULL */
    enum instruction_owner owner;
};

struct disassembly {
    struct code_piece piece;
    struct place unit; /* the start of the file that was compiled */
    bool is_host;      /* of another function, into which the listed one was inlined */
    ARRAY_OF(struct instruction) instructions;
};

/* Reads those that begin in the piece, which must be set. It must be freed either way. */
bool disassembly_read(struct disassembly *disassembly, const struct code *code,
                      struct error *error);
/* The index of the first instruction at or after the address, or their count. */
uint32_t disassembly_find(const struct disassembly *disassembly, uint64_t address);
void disassembly_free(struct disassembly *disassembly);

#endif
