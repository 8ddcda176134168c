/* A program, library, object file or archive, and its debug info, through libdw. */
#ifndef LAPSE_SYMBOLS_BINARY_H
#define LAPSE_SYMBOLS_BINARY_H

#include "cli/error.h"

#include <elfutils/libdwfl.h>

struct binary {
    Dwfl *modules;     /* an archive has several */
    struct error loss; /* why zstd sections could not be unpacked, or an empty cause */
    Dwfl_Callbacks callbacks;
    char *debug_folders;
    int unpacked_debug_file; /* or -1 */
    bool is_hurried, skips_debug_info;
};

/* What one source file gave. With split DWARF, its entries are in a file of their own. */
struct unit {
    Dwarf_Die top;     /* has the addresses and the lines */
    Dwarf_Die entries; /* has the functions and the types; zero if their file cannot be read */
};

/* Debug files are also sought in the file system at `root`, or "". Returns NULL on failure. */
struct binary *binary_open(const char *path, const char *root, struct error *error);
/*
 * The same for a file that is open, and stays so. In a hurry, no server is asked for debug files,
 * and those of the system's libraries, which take long to unpack, give only their symbols.
 */
struct binary *binary_read(int descriptor, const char *path, const char *root, bool is_hurried,
                           struct error *error);
void binary_close(struct binary *binary);
/* Visits each unit, in the binary or its separate debug files. Returns how many. */
size_t binary_visit_units(struct binary *binary, void (*visit)(struct unit *unit, void *context),
                          void *context);
/* The source file that declares it, or "". */
const char *binary_declaring_file(Dwarf_Die *entry);
/* Of the compiler or an installed library. */
bool binary_is_system_header(const char *path);

#endif
