#include "symbols/unread_types.h"

#include "symbols/zstd_sections.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct inspection {
    const char *path;
    struct error *error;
    bool is_refused;
};

/* Counts those with this name and all of these flags. */
static size_t count_sections(Elf *elf, const char *name, GElf_Xword flags)
{
    size_t strings;
    size_t count = 0;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &strings) != 0)
        return 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *own =
            gelf_getshdr(section, &header) ? elf_strptr(elf, strings, header.sh_name) : NULL;
        count += own && strcmp(own, name) == 0 && (header.sh_flags & flags) == flags;
    }
    return count;
}

/* Until a link or dwp joins them, type units have a section each. libdw reads one of each name. */
static bool has_loose_type_units(Elf *elf)
{
    static const char *const names[] = {".debug_info", ".debug_types", ".debug_info.dwo",
                                        ".debug_types.dwo"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (count_sections(elf, names[i], 0) > 1 || count_sections(elf, names[i], SHF_GROUP) > 0)
            return true;
    return false;
}

static bool refuse_split_type_units(const char *path, struct error *error)
{
    fail(error, "%s has type units in split DWARF, in a form that libdw cannot read.", path);
    return advise(error, "Build it without -fdebug-types-section, or without -gsplit-dwarf.");
}

static bool refuse_split_file(Dwarf_Die *skeleton, const char *path, struct error *error)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
    name = name ? name : dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
    name = name ? name : "";
    const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    char split[PATH_MAX];
    char package[PATH_MAX];
    bool joins = folder && name[0] != '/';
    snprintf(split, sizeof split, "%s%s%s", joins ? folder : "", joins ? "/" : "", name);
    snprintf(package, sizeof package, "%s.dwp", path);
    int descriptor = open(split, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (has_loose_type_units(elf)) {
        refuse_split_type_units(path, error);
    } else if (elf && zstd_sections_are_unreadable(elf)) {
        fail(error, "%.900s is compressed with zstd, which this libdw cannot read.", split);
        advise(error, "Unpack each .dwo file with `objcopy --decompress-debug-sections FILE`.");
    } else if (access(package, F_OK) == 0) {
        fail(error, "this libdw cannot read the types in the package %.900s.", package);
        advise(error, "Keep the .dwo files, or build lapse with elfutils 0.191 or later.");
    } else {
        fail(error, "%s has split DWARF, and its file %.500s is %s.", path, split,
             descriptor < 0 ? "missing" : "not of this build");
        advise(error, "Put the .dwo files back, or build it without -gsplit-dwarf.");
    }
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

static void inspect_unit(struct unit *unit, void *context)
{
    struct inspection *inspection = context;
    if (inspection->is_refused || unit->entries.cu == unit->top.cu)
        return;
    if (!unit->entries.addr)
        inspection->is_refused =
            !refuse_split_file(&unit->top, inspection->path, inspection->error);
    else if (has_loose_type_units(dwarf_getelf(dwarf_cu_getdwarf(unit->entries.cu))))
        inspection->is_refused = !refuse_split_type_units(inspection->path, inspection->error);
}

static int inspect_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                          void *context)
{
    (void)data;
    (void)name;
    (void)start;
    struct inspection *inspection = context;
    Dwarf_Addr bias;
    Dwarf *debug = dwfl_module_getdwarf(module, &bias);
    const char *shared;
    const void *id;
    Elf *elf = dwfl_module_getelf(module, &bias);
    if (count_sections(elf, ".debug_info.dwo", 0) > 0 &&
        count_sections(elf, ".debug_info", 0) == 0) {
        fail(inspection->error, "%s is split DWARF, which cannot be read without its binary.",
             inspection->path);
        advise(inspection->error, "Give the program, library or object file that it belongs to.");
    } else if (has_loose_type_units(elf)) {
        fail(inspection->error, "%s has type units, which can be read only after a link.",
             inspection->path);
        advise(inspection->error,
               "Give the program or shared library, or compile without -fdebug-types-section.");
    } else if (debug && dwelf_dwarf_gnu_debugaltlink(debug, &shared, &id) > 0 &&
               !dwarf_getalt(debug)) {
        fail(inspection->error, "dwz has moved types of %s to %s, which is missing or has changed.",
             inspection->path, shared);
        advise(inspection->error, "Put that file back, or install its debug package.");
    } else {
        return DWARF_CB_OK;
    }
    inspection->is_refused = true;
    return DWARF_CB_ABORT;
}

bool unread_types_refuse(struct binary *binary, const char *path, struct error *error)
{
    struct inspection inspection = {path, error, false};
    dwfl_getmodules(binary->modules, inspect_module, &inspection, 0);
    size_t units = binary_visit_units(binary, inspect_unit, &inspection);
    if (binary->loss.cause[0]) {
        *error = binary->loss;
        return false;
    }
    if (inspection.is_refused || units > 0)
        return !inspection.is_refused;
    fail(error, "%s has no debug info.", path);
    return advise(error, "Build it with -g, and do not strip it, or put its debug file beside it.");
}
