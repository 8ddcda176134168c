#include "sample/code/modules.h"

#include "agent/channel.h"
#include "count/exchange.h"
#include "count/memory/log.h"
#include "os/os.h"
#include "symbols/variables.h"
#include "text/prefix.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

/* Thousands of binaries may come and go, so few stay open. One that is closed can be reopened. */
enum { MOST_HELD = 192, IDLE_TABLES_KEPT = 8 };
#define IDLE_AFTER_NS (5 * NS_PER_SECOND)

static bool begins_with_one_of(const char *path, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (begins_with(path, prefixes[i]))
            return true;
    return false;
}

static bool is_anonymous(const char *path)
{
    static const char *const kinds[] = {"//anon", "/dev/zero", "/SYSV", "/anon_hugepage",
                                        "[anon",  "[heap]",    "[stack"};
    return !path[0] || begins_with_one_of(path, kinds, COUNT_OF(kinds));
}

static struct file_stamp stamp_from(const struct stat *file)
{
    return (struct file_stamp){file->st_ino, (uint64_t)file->st_size,
                               (uint64_t)file->st_mtim.tv_sec * NS_PER_SECOND +
                                   (uint64_t)file->st_mtim.tv_nsec};
}

static struct file_stamp stamp_of(int descriptor)
{
    struct stat file = {0};
    fstat(descriptor, &file);
    return stamp_from(&file);
}

static bool has_stamp(const struct module *module, struct file_stamp stamp)
{
    return memcmp(&module->stamp, &stamp, sizeof stamp) == 0;
}

static void close_table(struct modules *modules, struct module *module)
{
    for (uint32_t i = 0; i < module->borrowing_points.count; i++) {
        struct code_point *point = &modules->points.at[module->borrowing_points.at[i]];
        rule_free(&point->rule);
        point->rule = (struct rule){.kind = RULE_FRAME_POINTER};
        point->has_lost_rule = true;
    }
    module->borrowing_points.count = 0;
    located_binary_close(&module->binary);
}

static void let_go(struct modules *modules, struct module *module)
{
    if (module->descriptor < 0)
        return;
    close_table(modules, module);
    close(module->descriptor);
    free(module->found_path);
    free(module->root);
    module->descriptor = -1;
    for (uint32_t i = 0; i < modules->held.count; i++)
        if (modules->held.at[i] == module)
            modules->held.at[i] = modules->held.at[--modules->held.count];
}

static int by_latest_use(const void *left, const void *right)
{
    return compare_numbers((*(struct module *const *)right)->used_ns,
                           (*(struct module *const *)left)->used_ns);
}

static void sort_held(struct modules *modules)
{
    qsort(modules->held.at, modules->held.count, sizeof(struct module *), by_latest_use);
}

static void hold(struct modules *modules, struct module *module, int descriptor,
                 const struct whereabouts *found)
{
    if (modules->held.count == MOST_HELD) {
        sort_held(modules);
        let_go(modules, modules->held.at[MOST_HELD - 1]);
    }
    module->descriptor = descriptor;
    module->found_path = strdup(found->path);
    module->root = strdup(found->root);
    module->stamp = stamp_of(descriptor);
    if (!module->found_path || !module->root || !ARRAY_APPEND(modules->held, module))
        let_go(modules, module);
}

/* A debug file does not say where in the real file the code is. */
static int open_code(struct whereabouts *found, const struct sought_binary *sought)
{
    int descriptor = whereabouts_open(found, sought);
    if (descriptor < 0 || found->has_code)
        return descriptor;
    close(descriptor);
    return -1;
}

static uint64_t identity_of(const struct sought_binary *loaded, const void *mark, size_t size)
{
    return hash_bytes(hash_bytes(0, loaded->path, strlen(loaded->path)), mark, size);
}

static enum module_role role_of(const char *path)
{
    static const struct {
        const char *pattern;
        enum module_role role;
    } known[] = {{"libc.so.6", MODULE_LIBC},       {"\\" VDSO_PATH, MODULE_VDSO},
                 {"liblapse.so*", MODULE_LIBRARY}, {AGENT_FILE, MODULE_AGENT},
                 {COUNTER_FILE, MODULE_COUNTER},   {MEMORY_FILE, MODULE_COUNTER}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (fnmatch(known[i].pattern, basename(path), 0) == 0)
            return known[i].role;
    return MODULE_ORDINARY;
}

static struct module *find_or_add(struct modules *modules, uint64_t identity, const char *path,
                                  const char *build_id)
{
    uint32_t *index = index_map_slot(&modules->by_identity, identity);
    if (!index || *index != NO_INDEX)
        return index ? modules->list.at[*index] : NULL;
    struct module *module = calloc(1, sizeof *module);
    if (!module || !ARRAY_APPEND(modules->list, module)) {
        free(module);
        return NULL;
    }
    module->binary.module = locations_module_text(&modules->locations, path, build_id);
    module->binary.was_sought = true;
    module->role = role_of(path);
    module->descriptor = -1;
    module->nameless_point = NO_INDEX;
    *index = modules->list.count - 1;
    return module;
}

/* Spares a search for the libraries that every process loads. */
static bool is_not_replaced(const struct module *module, const char *path)
{
    struct stat file;
    return module->descriptor >= 0 &&
           has_stamp(module,
                     stat(path, &file) == 0 ? stamp_from(&file) : stamp_of(module->descriptor));
}

/*
 * A module is one state of one file, because two builds that differ only in their names can have
 * the same build id. The id leads to the latest of them, for when the file is gone.
 */
static struct module *find_module(struct modules *modules, const struct sought_binary *loaded)
{
    const char *id = loaded->build_id;
    uint64_t of_build = identity_of(loaded, id, strlen(id));
    uint32_t latest = index_map_get(&modules->by_identity, of_build);
    if (latest != NO_INDEX && (strcmp(loaded->path, VDSO_PATH) == 0 ||
                               (id[0] && is_not_replaced(modules->list.at[latest], loaded->path))))
        return modules->list.at[latest];
    struct whereabouts found;
    int descriptor = open_code(&found, loaded);
    if (descriptor < 0) {
        struct module *module = find_or_add(modules, of_build, loaded->path, id);
        if (module)
            module->binary.fault = found.fault;
        return module;
    }
    struct file_stamp stamp = stamp_of(descriptor);
    uint64_t of_file = identity_of(loaded, &stamp, sizeof stamp);
    struct module *module = find_or_add(modules, of_file, loaded->path, found.build_id.text);
    if (module && module->descriptor < 0)
        hold(modules, module, descriptor, &found);
    else
        close(descriptor);
    uint32_t *slot = id[0] || strcmp(loaded->path, VDSO_PATH) == 0
                         ? index_map_slot(&modules->by_identity, of_build)
                         : NULL;
    if (slot)
        *slot = index_map_get(&modules->by_identity, of_file);
    return module;
}

struct module *modules_load(struct modules *modules, struct sought_binary loaded)
{
    char path[PATH_MAX];
    modules->locations.builder = modules->generated.builder = modules->builder;
    modules->locations.keeps_inlined = modules->generated_module.is_generated = true;
    modules->generated.points = &modules->points;
    if (is_anonymous(loaded.path))
        return &modules->generated_module;
    size_t length = strlen(loaded.path);
    size_t kept = length - smaller_of(length, strlen(DELETED_MARK));
    loaded.is_deleted = strcmp(loaded.path + kept, DELETED_MARK) == 0;
    snprintf(path, sizeof path, "%.*s", (int)(loaded.is_deleted ? kept : length), loaded.path);
    loaded.path = path;
    struct module *module = find_module(modules, &loaded);
    if (!module)
        return NULL;
    module->used_ns = os_now_ns();
    module->is_lost = false;
    /* Some JITs map a file in memory twice, once to write and once to run. */
    bool is_of_jit = module->descriptor < 0 && !loaded.build_id[0] && begins_with(path, "/memfd:");
    return is_of_jit ? &modules->generated_module : module;
}

static void find_again(struct modules *modules, struct module *module, uint32_t pid)
{
    struct whereabouts found;
    struct sought_binary sought =
        whereabouts_of_module(modules->builder->profile->texts.at[module->binary.module], pid);
    sought.inode = module->stamp.inode;
    int descriptor = open_code(&found, &sought);
    bool has_only_id = module->stamp.size == 0 && sought.build_id[0];
    if (descriptor >= 0 && (has_only_id || has_stamp(module, stamp_of(descriptor))))
        hold(modules, module, descriptor, &found);
    else if (descriptor >= 0)
        close(descriptor);
}

static void close_idle_tables(struct modules *modules, uint64_t now_ns)
{
    sort_held(modules);
    for (uint32_t i = 0, open = 0; i < modules->held.count; i++) {
        struct module *module = modules->held.at[i];
        if (module->binary.table.binary && ++open > IDLE_TABLES_KEPT &&
            module->used_ns + IDLE_AFTER_NS < now_ns)
            close_table(modules, module);
    }
}

/* Returns whether its table is open. */
static bool open_table(struct modules *modules, struct module *module, uint32_t pid)
{
    struct symbol_table *table = &module->binary.table;
    struct error ignored;
    if (module->is_lost)
        return false;
    module->used_ns = os_now_ns();
    /* The table reads the file as it is now. */
    if (module->descriptor >= 0 && !has_stamp(module, stamp_of(module->descriptor))) {
        let_go(modules, module);
        module->binary.fault = BINARY_CHANGED;
    }
    if (module->descriptor < 0)
        find_again(modules, module, pid);
    if (module->descriptor >= 0 && !table->binary) {
        close_idle_tables(modules, module->used_ns);
        struct binary *binary =
            binary_read(module->descriptor, module->found_path, module->root, true, &ignored);
        if (!symbol_table_read(table, binary, &ignored))
            symbol_table_close(table);
    }
    module->is_lost = !table->binary;
    return !module->is_lost;
}

static void find_rule(struct modules *modules, struct module *module, uint32_t index)
{
    const struct symbol_table *table = &module->binary.table;
    struct code_point *point = &modules->points.at[index];
    Dwarf_Addr bias = 0;
    point->has_lost_rule = false;
    if (!rule_find(&point->rule, dwfl_module_eh_cfi(table->module, &bias), point->address) &&
        !table->binary->skips_debug_info) {
        Dwarf_CFI *debug_frames = dwfl_module_dwarf_cfi(table->module, &bias);
        rule_find(&point->rule, debug_frames, point->address + table->bias - bias);
    }
    if (point->rule.kind == RULE_GENERAL)
        builder_has_memory(modules->locations.builder,
                           ARRAY_APPEND(module->borrowing_points, index));
}

/* The library is built as one unit, and its public names have one beginning. */
static bool is_named_as_library(const struct symbol *function)
{
    return function->unit_name ? strcmp(function->unit_name, "lapse.c") == 0
                               : fnmatch("lapse_*", function->name, 0) == 0;
}

/* The module's table is open. Linked into a program, the library is known only by its symbols. */
static bool is_in_library(const struct module *module, uint64_t address)
{
    const struct symbol_table *table = &module->binary.table;
    const struct symbol *function = symbol_table_find(table, symbol_table_offset(table, address));
    /* It only passes a pool's block on. */
    if (function && strcmp(function->name, "lapse_allocated") == 0)
        return false;
    return module->role == MODULE_LIBRARY ||
           (function && is_named_as_library(function) &&
            symbol_table_section(table, ".note.lapse", &(GElf_Shdr){0}));
}

uint32_t modules_own_zone(struct modules *modules)
{
    const struct function_names names = {.name = text_of_string(OWN_ROW)};
    if (modules->own_zone_plus_one == 0)
        modules->own_zone_plus_one = builder_function(modules->builder, names) + 1;
    return modules->own_zone_plus_one - 1;
}

static uint32_t add_point(struct modules *modules, const struct module *module,
                          struct location location, uint64_t address)
{
    const struct located_function *functions = modules->locations.functions.at;
    uint32_t index = location.count > 0
                         ? code_point_of_zone(&modules->points, functions[location.first].zone)
                         : NO_INDEX;
    modules->locations.functions.count = 0;
    if (index == NO_INDEX)
        return NO_INDEX;
    struct code_point *point = &modules->points.at[index];
    point->module = module;
    point->address = address;
    point->first_inlined = modules->inlined_zones.count;
    for (uint32_t i = 1; i < location.count; i++)
        point->inlined_count +=
            ARRAY_APPEND(modules->inlined_zones, functions[location.first + i].zone);
    return index;
}

/* One row for all of a binary that cannot be read. */
static uint32_t nameless_point(struct modules *modules, struct module *module)
{
    if (module->nameless_point == NO_INDEX)
        module->nameless_point =
            add_point(modules, module, locations_unnamed(&modules->locations, &module->binary), 0);
    return module->nameless_point;
}

uint32_t modules_point(struct modules *modules, struct module *module, uint64_t file_offset,
                       uint32_t pid)
{
    if (module->is_generated)
        return generated_point(&modules->generated, pid, file_offset,
                               modules->now_ns ? modules->now_ns : os_now_ns());
    uint32_t index = index_map_get(&module->points_by_offset, file_offset);
    if (index != NO_INDEX) {
        if (modules->points.at[index].has_lost_rule && open_table(modules, module, pid))
            find_rule(modules, module, index);
        return index;
    }
    uint64_t address;
    if (!open_table(modules, module, pid) ||
        !symbol_table_address_of_byte(&module->binary.table, file_offset, &address))
        return nameless_point(modules, module);
    bool is_of_library = is_in_library(module, address);
    struct location location =
        is_of_library || module->role == MODULE_COUNTER
            ? locations_of_zone(&modules->locations, modules_own_zone(modules))
            : locations_at_address(&modules->locations, &module->binary, address);
    index = add_point(modules, module, location, address);
    uint32_t *slot = index_map_slot(&module->points_by_offset, file_offset);
    if (index == NO_INDEX || !slot)
        return NO_INDEX;
    modules->points.at[index].is_of_library = is_of_library;
    find_rule(modules, module, index);
    return *slot = index;
}

uint32_t modules_stub_point(struct modules *modules)
{
    enum { WORD = sizeof(uint64_t) };
    if (modules->stub_point_plus_one == 0 &&
        (modules->stub_point_plus_one =
             code_point_of_zone(&modules->points, modules_own_zone(modules)) + 1))
        modules->points.at[modules->stub_point_plus_one - 1].rule = (struct rule){
            RULE_PLAIN, .base_register = REGISTER_STACK, .base_offset = WORD, .return_at = -WORD};
    return modules->stub_point_plus_one - 1;
}

uint32_t modules_zone_at(struct modules *modules, struct module *module, uint64_t address)
{
    if (!open_table(modules, module, 0))
        return NO_INDEX;
    return is_in_library(module, address)
               ? modules_own_zone(modules)
               : locations_zone_at(&modules->locations, &module->binary, address);
}

uint32_t modules_variable_after(struct modules *modules, struct module *module,
                                uint64_t file_offset, uint64_t distance, uint32_t pid)
{
    uint64_t address;
    char *name = modules_file(modules, module, pid) &&
                         symbol_table_address_of_byte(&module->binary.table, file_offset, &address)
                     ? variable_name_at(&module->binary.table, address + distance)
                     : NULL;
    uint32_t text = name ? builder_text(modules->builder, text_of_string(name)) : NO_INDEX;
    free(name);
    return text;
}

Elf *modules_file(struct modules *modules, struct module *module, uint32_t pid)
{
    return !module->is_generated && open_table(modules, module, pid) ? module->binary.table.elf
                                                                     : NULL;
}

void modules_settle(struct modules *modules, struct builder *target)
{
    generated_settle(&modules->generated, target);
}

void modules_free(struct modules *modules)
{
    for (uint32_t i = 0; i < modules->list.count; i++) {
        struct module *module = modules->list.at[i];
        let_go(modules, module);
        index_map_free(&module->points_by_offset);
        free(module->borrowing_points.at);
        free(module);
    }
    generated_free(&modules->generated);
    free(modules->locations.functions.at);
    free(modules->list.at);
    free(modules->held.at);
    free(modules->points.at);
    free(modules->inlined_zones.at);
    index_map_free(&modules->by_identity);
}
