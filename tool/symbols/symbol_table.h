/* The functions of a program or library: their symbols, and where their source declares them. */
#ifndef LAPSE_SYMBOLS_SYMBOL_TABLE_H
#define LAPSE_SYMBOLS_SYMBOL_TABLE_H

#include "profile/containers.h"
#include "symbols/binary.h"

#include <limits.h>

struct symbol {
    uint64_t offset; /* from the binary's first mapped page */
    uint64_t size;
    const char *name;
    const char *unit_name; /* of a static function's file, or NULL */
    bool is_global, is_weak;
};

/* By offset; of aliases, the best name comes last. */
typedef ARRAY_OF(struct symbol) symbol_list;

void symbols_sort(symbol_list *symbols);
/* How many begin at or before this byte. */
uint32_t symbols_count_up_to(const symbol_list *symbols, uint64_t offset);
/* The one that holds this byte, or NULL. */
const struct symbol *symbols_find(const symbol_list *symbols, uint64_t offset);

struct unit_range {
    uint64_t start, end;
    struct unit unit;
};

struct symbol_table {
    struct binary *binary;
    Dwfl_Module *module;
    Elf *elf;
    uint64_t base; /* libdw's address of offset 0 */
    uint64_t bias; /* from the binary's own address to libdw's */
    symbol_list functions;
    symbol_list labels;    /* in code, but without a size */
    symbol_list resolvers; /* IFUNCs, which choose a body for the function of their name */
    ARRAY_OF(char *) made_names;

    /* function_at works these out when it first needs them. */
    bool has_inferred;
    symbol_list unnamed, inferred;

    /* Debug info is read a unit at a time, when it is first needed. */
    bool has_listed_units;
    ARRAY_OF(struct unit_range) units;
    ARRAY_OF(Dwarf_Die) entries;
    struct index_map entries_by_address;
    struct index_map units_read;
};

struct build_id {
    char text[136];
};

struct source_place {
    char file[PATH_MAX]; /* "" if unknown */
    uint32_t line;
};

/* `file` is as the debug info of `unit` spells it. The unit may be NULL. */
void source_place_set(struct source_place *place, Dwarf_Die *unit, const char *file, uint32_t line);

/* It must be closed either way. `root` is as for binary_open. */
bool symbol_table_open_in(struct symbol_table *table, const char *path, const char *root,
                          struct error *error);
bool symbol_table_open(struct symbol_table *table, const char *path, struct error *error);
/* The table takes the binary, which may be NULL after a failure to open it. */
bool symbol_table_read(struct symbol_table *table, struct binary *binary, struct error *error);
void symbol_table_close(struct symbol_table *table);
/* In hex, or empty. */
struct build_id symbol_table_build_id(const struct symbol_table *table);
struct build_id build_id_of_bytes(const unsigned char *bytes, ptrdiff_t size);

/* Between a symbol's offset and an address as the binary numbers it, and objdump. */
static inline uint64_t symbol_table_offset(const struct symbol_table *table, uint64_t address)
{
    return address + table->bias - table->base;
}

static inline uint64_t symbol_table_address(const struct symbol_table *table, uint64_t offset)
{
    return offset + table->base - table->bias;
}

/* Returns false if that byte of the file is not loaded. */
bool symbol_table_address_of_byte(const struct symbol_table *table, uint64_t file_offset,
                                  uint64_t *address);
/* The file's bytes from the address to the end of its segment, or NULL and a size of 0. */
const uint8_t *symbol_table_bytes(const struct symbol_table *table, uint64_t address, size_t *size);
bool symbol_table_section(const struct symbol_table *table, const char *name, GElf_Shdr *header);

/* The function that holds this byte, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t offset);
/* Its entry in the debug info, or NULL. It is valid until the next call with this table. */
Dwarf_Die *symbol_table_entry(struct symbol_table *table, const struct symbol *function);
/* Where it is declared or, if the debug info does not say, where its code begins. */
void symbol_table_place(struct symbol_table *table, const struct symbol *function,
                        struct source_place *place);

#endif
