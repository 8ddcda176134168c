#include "symbols/binary.h"

#include <dwarf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

Dwfl *binary_open(const char *path, struct error *error)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat file;
    if (stat(path, &file) != 0) {
        fail(error, "cannot open %s: %s.", path, strerror(errno));
        return NULL;
    }
    Dwfl *binary = dwfl_begin(&callbacks);
    if (binary && S_ISREG(file.st_mode) && dwfl_report_offline(binary, path, path, -1) &&
        dwfl_report_end(binary, NULL, NULL) == 0)
        return binary;
    fail(error, "cannot read %s as a binary: %s.", path,
         S_ISREG(file.st_mode) ? dwfl_errmsg(-1) : "not a regular file");
    advise(error, "Give a program, library or object file in ELF format.");
    dwfl_end(binary);
    return NULL;
}

struct unit_visitor {
    void (*visit)(Dwarf_Die *unit, void *context);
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
    Dwarf_Die top;
    Dwarf_Die split;
    uint8_t kind;
    for (Dwarf_CU *unit = NULL;
         debug && dwarf_get_units(debug, unit, &unit, NULL, &kind, &top, &split) == 0;) {
        Dwarf_Die *entry = kind == DW_UT_skeleton ? &split : &top;
        if (entry->addr) {
            visitor->visit(entry, visitor->context);
            visitor->count++;
        }
    }
    return DWARF_CB_OK;
}

size_t binary_visit_units(Dwfl *binary, void (*visit)(Dwarf_Die *unit, void *context),
                          void *context)
{
    struct unit_visitor visitor = {visit, context, 0};
    dwfl_getmodules(binary, visit_module, &visitor, 0);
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
    if (dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_decl_file, &attribute), &number) != 0 ||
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
    return strncmp(path, "/usr/", strlen("/usr/")) == 0 &&
           strncmp(path, "/usr/src/", strlen("/usr/src/")) != 0 && strstr(path, "/include/");
}
