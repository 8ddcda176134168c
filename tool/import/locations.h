/* Places in a program's code, and stacks of them, for the sampler and for importers. */
#ifndef LAPSE_IMPORT_LOCATIONS_H
#define LAPSE_IMPORT_LOCATIONS_H

#include "import/builder.h"
#include "symbols/symbol_table.h"

/* One function at a location, and the line that it had reached. */
struct located_function {
    uint32_t zone;
    uint32_t file; /* or NO_INDEX */
    uint32_t line;
};

/* A run of `functions`: the one that was called, then each that was inlined into the last. */
struct location {
    uint64_t address; /* of an instruction, as its binary numbers it; 0 if unknown */
    uint32_t first, count;
};

struct located_binary {
    struct symbol_table table; /* its binary is NULL if there is a fault */
    struct index_map functions_by_name, zones_by_start, zones_by_callee;
    uint32_t module; /* a text, as in a zone */
    enum binary_fault fault;
    bool was_sought, is_reported;
};

struct locations {
    struct builder *builder;
    bool keeps_lines, keeps_inlined;
    bool has_lines; /* some stack had one */
    ARRAY_OF(struct located_function) functions;
    ARRAY_OF(struct located_binary *) binaries;
    struct index_map binaries_by_module;
    ARRAY_OF(struct location) stack; /* the innermost first */
    ARRAY_OF(uint32_t) spots;
};

/* A text, as in a zone. The build id is in hex, or empty. */
uint32_t locations_module_text(struct locations *locations, const char *path, const char *build_id);
/* Returns NULL for an empty path, or without memory. */
struct located_binary *locations_binary(struct locations *locations, const char *path,
                                        const char *build_id);
void located_binary_close(struct located_binary *binary);
/* A zone. Where `symbol` is not NULL, its names come from that. `binary` may be NULL. */
uint32_t locations_function(struct locations *locations, const struct located_binary *binary,
                            const char *symbol, struct function_names names);
/* Adds a function to the newest location, which starts as zero. */
void locations_extend(struct locations *locations, struct location *location,
                      struct located_function function);
struct location locations_of_zone(struct locations *locations, uint32_t zone);

/* The binary's table is open, and the address is as the binary numbers it. */
struct location locations_at_address(struct locations *locations, struct located_binary *binary,
                                     uint64_t address);
/* The same for only the function that was called. */
uint32_t locations_zone_at(struct locations *locations, struct located_binary *binary,
                           uint64_t address);
/* These three look in the binary, if that build of it is here. */
struct location locations_at_file_offset(struct locations *locations, struct located_binary *binary,
                                         uint64_t offset);
/* `address` is `distance` bytes into the symbol, wherever the binary was loaded. */
struct location locations_in_symbol(struct locations *locations, struct located_binary *binary,
                                    const char *symbol, uint64_t distance, uint64_t address,
                                    bool is_return_address);
/* Stands for all of the binary's code that has no name. */
struct location locations_unnamed(struct locations *locations, struct located_binary *binary);

/* Charges figures for `count` columns from `column` on to `stack`, and to its lines. */
void locations_charge(struct locations *locations, uint32_t thread, uint32_t column,
                      const uint64_t *figures, uint32_t count);
/* Tells the builder's measures whether they are known on lines, and frees the rest. */
void locations_finish(struct locations *locations);

#endif
