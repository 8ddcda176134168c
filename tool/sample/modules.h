/* The binaries that sampled processes run, and what is known of each address that was seen. */
#ifndef LAPSE_SAMPLE_MODULES_H
#define LAPSE_SAMPLE_MODULES_H

#include "import/builder.h"
#include "sample/rules.h"
#include "symbols/symbol_table.h"

/* One address of a module's code. */
struct code_point {
    struct rule rule;
    uint64_t address; /* as the binary itself numbers it */
    uint32_t zone;
    /* The functions that were inlined there, the outermost first, in `inlined_zones`. */
    uint32_t first_inlined, inlined_count;
};

struct module {
    uint32_t name; /* a text: its path, NUL, and its build id if that is known */
    bool is_looked_for;
    struct symbol_table table; /* its binary is NULL if it cannot be read */
    struct index_map points_by_offset, zones_by_start;
};

struct modules {
    struct builder *builder;
    ARRAY_OF(struct module *) list;
    ARRAY_OF(struct code_point) points;
    ARRAY_OF(uint32_t) inlined_zones;
    struct index_map by_name;
};

/* `build_id` may be empty. Returns NULL without memory. */
struct module *modules_find(struct modules *modules, const char *path, const char *build_id);
/* Returns an index into `points`, or NO_INDEX without memory. `pid` has the module mapped. */
uint32_t modules_point(struct modules *modules, struct module *module, uint64_t file_offset,
                       uint32_t pid);
void modules_free(struct modules *modules);

#endif
