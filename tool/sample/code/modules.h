/* The binaries that sampled processes run, and what is known of each address that was seen. */
#ifndef LAPSE_CODE_MODULES_H
#define LAPSE_CODE_MODULES_H

#include "import/locations.h"
#include "sample/code/generated.h"
#include "symbols/whereabouts.h"

/* Tells one build from another, and whether a file has been written over. */
struct file_stamp {
    uint64_t inode, size, modified_ns;
};

#define OWN_ROW "(lapse)"

enum module_role {
    MODULE_ORDINARY,
    MODULE_LIBC,
    MODULE_VDSO,
    MODULE_LIBRARY,
    MODULE_AGENT,
    MODULE_COUNTER
};

struct module {
    bool is_generated;            /* and then it has nothing else */
    struct located_binary binary; /* its table is open only while it is in use */
    /* The file is opened as soon as it is loaded, because it may be gone by its first sample. */
    int descriptor; /* or -1 */
    char *found_path, *root;
    struct file_stamp stamp;
    bool is_lost; /* until a process loads it again */
    uint64_t used_ns;
    uint32_t nameless_point;
    struct index_map points_by_offset;
    ARRAY_OF(uint32_t) borrowing_points; /* whose rules point into the table */
    enum module_role role;
    const struct plan *plan; /* by which its calls are counted, or NULL */
    uint8_t uncounted;       /* an uncounted_reason, if any process has run it without that */
};

struct modules {
    struct builder *builder;
    uint64_t now_ns; /* the time of the sample that is being read, which the caller sets */
    ARRAY_OF(struct module *) list;
    ARRAY_OF(struct module *) held; /* those with a descriptor */
    code_point_list points;
    ARRAY_OF(uint32_t) inlined_zones;
    struct index_map by_identity;
    struct locations locations;
    struct module generated_module;
    struct generated generated;
    uint32_t stub_point_plus_one, own_zone_plus_one;
};

/* A process has loaded code. The path is as the kernel gives it. Returns NULL without memory. */
struct module *modules_load(struct modules *modules, struct sought_binary loaded);
/*
 * Returns an index into `points`, or NO_INDEX without memory. `pid` has the module mapped. For
 * generated code, the offset is the address.
 */
uint32_t modules_point(struct modules *modules, struct module *module, uint64_t file_offset,
                       uint32_t pid);
/* The one row for all of lapse's own code. */
uint32_t modules_own_zone(struct modules *modules);
/* The point of all code that counts a call. */
uint32_t modules_stub_point(struct modules *modules);
/* Of the function at an address, as the binary numbers it. NO_INDEX if the binary cannot be read.
 */
uint32_t modules_zone_at(struct modules *modules, struct module *module, uint64_t address);
/* The text that names the variable so far after the byte at a file offset, or NO_INDEX. */
uint32_t modules_variable_after(struct modules *modules, struct module *module,
                                uint64_t file_offset, uint64_t distance, uint32_t pid);
/* The module's file, or NULL. It may be closed by the next call that names another module. */
Elf *modules_file(struct modules *modules, struct module *module, uint32_t pid);
/* Gives the names that came late to `target`, the builder or a copy, just before it is finished. */
void modules_settle(struct modules *modules, struct builder *target);
void modules_free(struct modules *modules);

#endif
