#include "symbols/inlining.h"

#include <dwarf.h>

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number);
    return (uint32_t)number;
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

bool inlining_enter_call(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die child;
    int status = dwarf_child(scope, &child);
    while (status == 0) {
        if (dwarf_haspc(&child, address) != 1) {
            status = dwarf_siblingof(&child, &child);
            continue;
        }
        *scope = child;
        if (dwarf_tag(scope) == DW_TAG_inlined_subroutine)
            return true;
        status = dwarf_child(scope, &child);
    }
    return false;
}

void inlining_place_of_call(Dwarf_Die *unit, Dwarf_Die *call, struct source_place *place)
{
    Dwarf_Files *files;
    const char *file = dwarf_getsrcfiles(unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL)
                           : NULL;
    source_place_set(place, unit, file ? file : "", number_of(call, DW_AT_call_line));
}

uint64_t inlining_callee_key(Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    bool has_origin =
        dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin);
    return (uintptr_t)(has_origin ? origin.addr : call->addr);
}

const char *inlining_callee(Dwarf_Die *unit, Dwarf_Die *call, struct source_place *place)
{
    const char *file = binary_declaring_file(call);
    source_place_set(place, unit, file ? file : "", number_of(call, DW_AT_decl_line));
    const char *symbol = string_of(call, DW_AT_linkage_name);
    symbol = symbol ? symbol : string_of(call, DW_AT_name);
    return symbol ? symbol : "[unknown]";
}
