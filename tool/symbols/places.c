#include "symbols/places.h"

#include "symbols/definition.h"
#include "symbols/demangle.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INLINING = 256 };

/* The entries that describe one piece of code. Those that were not found are zero. */
struct description {
    Dwarf_Addr address; /* of the piece, as the debug info numbers it */
    Dwarf_Die unit;
    Dwarf_Die function;
    const char *folder;
};

struct placer {
    struct description description;
    struct disassembly *disassembly;
    source_file_list *files;
    const char *home; /* the function's own file */
    bool wants_system_lines;
    const struct declaration *alone; /* or NULL */
};

/* The linker moves the functions that it drops to address 0. */
static int take_function(Dwarf_Die *function, void *context)
{
    struct description *description = context;
    Dwarf_Addr start;
    if (dwarf_haspc(function, description->address) != 1 ||
        (dwarf_lowpc(function, &start) == 0 && start == 0 && description->address != 0))
        return DWARF_CB_OK;
    description->function = *function;
    return DWARF_CB_ABORT;
}

static void consider_unit(struct unit *unit, void *context)
{
    struct description *description = context;
    Dwarf_Attribute attribute;
    if (description->function.addr || dwarf_haspc(&unit->top, description->address) != 1)
        return;
    description->unit = unit->top;
    description->folder = dwarf_formstring(dwarf_attr(&unit->top, DW_AT_comp_dir, &attribute));
    if (unit->entries.addr)
        dwarf_getfuncs(&unit->entries, take_function, description, 0);
}

/* Each unit is asked, because clang leaves out the index of addresses that libdwfl relies on. */
static struct description describe(const struct code *code, const struct code_piece *piece)
{
    Dwarf_Addr bias = 0;
    dwfl_module_getdwarf(code->table.module, &bias);
    struct description description = {.address = piece->loaded - bias};
    binary_visit_units(code->table.binary, consider_unit, &description);
    return description;
}

struct place place_of_piece(const struct code *code, const struct code_piece *piece,
                            source_file_list *files)
{
    struct description description = describe(code, piece);
    int line = 0;
    const char *file = description.unit.addr
                           ? definition_find(&description.unit, &description.function,
                                             description.address, piece->size, &line)
                           : NULL;
    return source_files_place(files, description.folder, file, (uint32_t)line);
}

/* To a function of an installed library, the headers in that library's folder are its own. */
static bool is_own_file(const struct placer *placer, const char *path)
{
    if (placer->wants_system_lines || !binary_is_system_header(path))
        return true;
    const char *include = strstr(placer->home, "/include/");
    const char *library_end = include ? strchr(include + strlen("/include/"), '/') : NULL;
    return library_end ? strncmp(path, placer->home, (size_t)(library_end + 1 - placer->home)) == 0
                       : strcmp(path, placer->home) == 0;
}

static bool is_own_place(const struct placer *placer, struct place place)
{
    return place.line > 0 && is_own_file(placer, placer->files->at[place.file].path);
}

static struct place place_of_call(struct placer *placer, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Word line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(&placer->description.unit, &files, NULL) != 0)
        return (struct place){0};
    return source_files_place(placer->files, placer->description.folder,
                              dwarf_filesrc(files, file, NULL, NULL), (uint32_t)line);
}

static bool is_call_of(Dwarf_Die *call, const struct declaration *function)
{
    Dwarf_Attribute attribute;
    int line = 0;
    dwarf_decl_line(call, &line);
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(call, DW_AT_linkage_name, &attribute));
    symbol = symbol ? symbol : dwarf_diename(call);
    char *name = symbol && (uint32_t)line == function->line ? symbol_full_name(symbol) : NULL;
    bool is_same = name && strcmp(name, function->full_name) == 0;
    free(name);
    return is_same;
}

static void place_at_call(struct placer *placer, Dwarf_Die *call)
{
    struct disassembly *disassembly = placer->disassembly;
    const uint64_t shift = placer->description.address - disassembly->piece.address;
    struct place place = place_of_call(placer, call);
    if (!placer->alone && !is_own_place(placer, place))
        return;
    const bool is_listed = placer->alone && is_call_of(call, placer->alone);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(call, next, &base, &start, &end)) > 0;) {
        for (uint32_t i = disassembly_find(disassembly, start - shift);
             i < disassembly->instructions.count &&
             disassembly->instructions.at[i].address + shift < end;
             i++) {
            struct instruction *instruction = &disassembly->instructions.at[i];
            if (is_listed) {
                instruction->owner = OWNED_BY_LISTED;
            } else if (instruction->owner == OWNED_BY_LISTED) {
                instruction->owner = placer->alone ? OWNED_BY_CALLEE : OWNED_BY_LISTED;
                instruction->place = place;
                instruction->inlined = dwarf_diename(call);
            }
        }
    }
}

/* Outer calls come first, so the innermost call from an own file has the last word. */
static void place_inlined_code(struct placer *placer)
{
    Dwarf_Die open[DEEPEST_INLINING];
    int depth = dwarf_child(&placer->description.function, &open[0]) == 0 ? 0 : -1;
    while (depth >= 0) {
        int tag = dwarf_tag(&open[depth]);
        if (tag == DW_TAG_inlined_subroutine)
            place_at_call(placer, &open[depth]);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            depth + 1 < DEEPEST_INLINING && dwarf_child(&open[depth], &open[depth + 1]) == 0) {
            depth++;
            continue;
        }
        while (depth >= 0 && dwarf_siblingof(&open[depth], &open[depth]) != 0)
            depth--;
    }
}

static struct place innermost_place(struct placer *placer, uint64_t address)
{
    struct description *description = &placer->description;
    Dwarf_Line *row = dwarf_getsrc_die(
        &description->unit, description->address + (address - placer->disassembly->piece.address));
    int line;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct place){0};
    return source_files_place(placer->files, description->folder, dwarf_linesrc(row, NULL, NULL),
                              (uint32_t)line);
}

bool places_find(struct disassembly *disassembly, const struct code *code, bool wants_system_lines,
                 const struct declaration *alone, source_file_list *files)
{
    struct placer placer = {describe(code, &disassembly->piece), disassembly, files, "",
                            wants_system_lines || alone,         alone};
    for (uint32_t i = 0; disassembly->is_host && i < disassembly->instructions.count; i++)
        disassembly->instructions.at[i].owner = OWNED_BY_OTHER;
    if (!placer.description.unit.addr)
        return false;
    disassembly->unit = source_files_place(files, placer.description.folder,
                                           dwarf_diename(&placer.description.unit), 1);
    if (placer.description.function.addr) {
        placer.home = binary_declaring_file(&placer.description.function);
        place_inlined_code(&placer);
    }
    struct place previous = {0};
    for (uint32_t i = 0; i < disassembly->instructions.count; i++) {
        struct instruction *instruction = &disassembly->instructions.at[i];
        instruction->innermost = innermost_place(&placer, instruction->address);
        if (instruction->owner != OWNED_BY_CALLEE &&
            is_own_place(&placer, instruction->innermost)) {
            instruction->place = instruction->innermost;
            instruction->inlined = NULL;
        } else if (instruction->place.line == 0) {
            /* Compilers give some instructions no line, and some a header's without the call. */
            instruction->place = previous.line > 0 ? previous : instruction->innermost;
        }
        previous = instruction->place;
    }
    return previous.line > 0;
}
