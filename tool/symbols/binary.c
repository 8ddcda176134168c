#include "symbols/binary.h"

#include "symbols/zstd_sections.h"
#include "text/prefix.h"

#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whether the standard search will find it by name, and so not go on to ask a debuginfod server. */
static bool has_linked_file(const char *path, const char *link)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    char candidate[PATH_MAX];
    for (size_t i = 0; path && link && i < COUNT_OF(places); i++) {
        snprintf(candidate, sizeof candidate, "%s%.*s%s%s", places[i][0],
                 link[0] == '/' ? 0 : (int)(basename(path) - path), path, places[i][1], link);
        if (strcmp(candidate, path) != 0 && access(candidate, R_OK) == 0)
            return true;
    }
    return false;
}

/* The standard search keeps the file that it has found, so a copy needs a second reading. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    struct binary *binary = *data;
    bool is_of_dwz = link && checksum == 0;
    if (!is_of_dwz && binary->unpacked_debug_file >= 0)
        return fcntl(binary->unpacked_debug_file, F_DUPFD_CLOEXEC, 0);
    int descriptor =
        (binary->is_hurried && !has_linked_file(path, link)
             ? dwfl_build_id_find_debuginfo
             : dwfl_standard_find_debuginfo)(module, data, name, base, path, link, checksum, found);
    if (!is_of_dwz && descriptor >= 0 && *found && !binary->skips_debug_info)
        binary->unpacked_debug_file = zstd_sections_unpack(descriptor, *found, &binary->loss);
    return descriptor;
}

static int find_debug_info(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                           void *binary)
{
    (void)name;
    (void)start;
    Dwarf_Addr bias;
    *data = binary;
    if (!((struct binary *)binary)->skips_debug_info)
        dwfl_module_getdwarf(module, &bias);
    return DWARF_CB_OK;
}

static bool read_modules(struct binary *binary, const char *path, int descriptor)
{
    binary->callbacks = (Dwfl_Callbacks){.find_debuginfo = find_debug_file,
                                         .section_address = dwfl_offline_section_address,
                                         .debuginfo_path = &binary->debug_folders};
    dwfl_end(binary->modules);
    binary->modules = dwfl_begin(&binary->callbacks);
    int own = zstd_sections_unpack(descriptor, path, &binary->loss);
    own = own >= 0 ? own : fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (binary->modules && dwfl_report_offline(binary->modules, path, path, own))
        return dwfl_report_end(binary->modules, NULL, NULL) == 0 &&
               dwfl_getmodules(binary->modules, find_debug_info, binary, 0) == 0;
    close(own);
    return false;
}

static struct binary *refuse(const char *path, const char *cause, struct error *error)
{
    fail(error, "cannot read %s as a binary: %s.", path, cause);
    advise(error, "Give a program, library or object file in ELF format.");
    return NULL;
}

static bool is_system_library(const char *path, const char *root)
{
    path += begins_with(path, root) ? strlen(root) : 0;
    path += begins_with(path, "/usr/") ? strlen("/usr") : 0;
    return begins_with(path, "/lib") && strstr(basename(path), ".so");
}

struct binary *binary_read(int descriptor, const char *path, const char *root, bool is_hurried,
                           struct error *error)
{
    struct binary *binary = calloc(1, sizeof *binary);
    if (!binary ||
        asprintf(&binary->debug_folders, ":.debug:%s/usr/lib/debug:/usr/lib/debug", root) < 0) {
        fail_for_memory(error);
        free(binary);
        return NULL;
    }
    binary->unpacked_debug_file = -1;
    binary->is_hurried = is_hurried;
    binary->skips_debug_info = is_hurried && is_system_library(path, root);
    if (read_modules(binary, path, descriptor) &&
        (binary->unpacked_debug_file < 0 || read_modules(binary, path, descriptor)))
        return binary;
    refuse(path, dwfl_errmsg(-1), error);
    binary_close(binary);
    return NULL;
}

struct binary *binary_open(const char *path, const char *root, struct error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return refuse(path, "not a regular file", error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail(error, "cannot open %s: %s.", path, strerror(errno));
        return NULL;
    }
    struct binary *binary = binary_read(descriptor, path, root, false, error);
    close(descriptor);
    return binary;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    dwfl_end(binary->modules);
    if (binary->unpacked_debug_file >= 0)
        close(binary->unpacked_debug_file);
    free(binary->debug_folders);
    free(binary);
}

struct unit_visitor {
    void (*visit)(struct unit *unit, void *context);
    void *context;
    size_t count;
};

static int visit_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                        void *context)
{
    (void)data;
    (void)name;
    (void)start;
    struct unit_visitor *visitor = context;
    Dwarf_Addr bias;
    Dwarf *debug = dwfl_module_getdwarf(module, &bias);
    struct unit unit;
    uint8_t kind;
    for (Dwarf_CU *at = NULL;
         debug && dwarf_get_units(debug, at, &at, NULL, &kind, &unit.top, &unit.entries) == 0;) {
        if (kind != DW_UT_skeleton)
            unit.entries = unit.top;
        if (unit.top.addr) {
            visitor->visit(&unit, visitor->context);
            visitor->count++;
        }
    }
    return DWARF_CB_OK;
}

size_t binary_visit_units(struct binary *binary, void (*visit)(struct unit *unit, void *context),
                          void *context)
{
    struct unit_visitor visitor = {visit, context, 0};
    dwfl_getmodules(binary->modules, visit_module, &visitor, 0);
    return visitor.count;
}

/* dwarf_decl_file takes file 0 for none, but in DWARF 5 clang gives the main file that number. */
const char *binary_declaring_file(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    size_t count;
    /* A split unit's files are in its skeleton's line table, which its attributes lead to. */
    if (dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_decl_file, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        !dwarf_attr_integrate(&unit, DW_AT_stmt_list, &attribute) ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, &count) != 0 || number >= count)
        return "";
    return dwarf_filesrc(files, number, NULL, NULL);
}

bool binary_is_system_header(const char *path)
{
    static const char *const marks[] = {"/lib/gcc/",     "/lib/gcc-cross/", "/lib/clang/",
                                        "/include/c++/", "/usr/include/",   "<built-in>"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(path, marks[i]))
            return true;
    return begins_with(path, "/usr/") && !begins_with(path, "/usr/src/") &&
           strstr(path, "/include/");
}
