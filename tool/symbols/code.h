/* Where each function's machine code lies in one binary, from its symbol table. */
#ifndef LAPSE_SYMBOLS_CODE_H
#define LAPSE_SYMBOLS_CODE_H

#include "symbols/symbol_table.h"

#include <time.h>

/* A function's body, or a copy or a part that the compiler made of it, such as f.cold. */
struct code_piece {
    uint64_t address; /* as the binary numbers it, and objdump */
    uint64_t loaded;  /* as libdwfl does */
    uint64_t size;
    const char *symbol;
    const char *section; /* only in an object file, where each has addresses of its own */
    char *full_name;
    uint32_t unit;     /* tells apart static functions of one name; 0 for the others */
    uint32_t function; /* the index of its function's first piece */
    bool is_clone;
};

/* Zero is one that is not open. */
struct code {
    char *path;
    char root[32]; /* of the file system that it was found in, or "" */
    struct symbol_table table;
    uint64_t bias; /* from an address to a loaded one, but for an object file */
    time_t modified;
    uint16_t machine;
    bool has_all_symbols;               /* as a stripped binary has not */
    ARRAY_OF(struct code_piece) pieces; /* a function's lie together, with its body first */
};

bool code_is_binary(const char *path);
/* It must be closed either way. */
bool code_open(struct code *code, const char *path, struct error *error);
/* The same for a place in another process's file system. */
bool code_open_in(struct code *code, const char *path, const char *root, struct error *error);
void code_close(struct code *code);

#endif
