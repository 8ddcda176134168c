#include "compile/marked.h"

#include "text/prefix.h"

#include <dwarf.h>
#include <string.h>

/* How the names of the macro's variables begin. */
#define STATIC_VARIABLE "lapse_function_site_"
#define LOCAL_VARIABLE "lapse_function_scope_"

enum { DEEPEST_BLOCK = 64 };

bool marked_functions_may_exist(const void *binary, size_t size)
{
    return memmem(binary, size, STATIC_VARIABLE, strlen(STATIC_VARIABLE)) != NULL;
}

static bool is_variable_of_macro(Dwarf_Die *entry)
{
    const char *name = dwarf_tag(entry) == DW_TAG_variable ? dwarf_diename(entry) : NULL;
    return name && begins_with(name, LOCAL_VARIABLE);
}

/* Only blocks are entered: what an inlined function declares is not this function's. */
static bool declares_variable_of_macro(Dwarf_Die *function)
{
    Dwarf_Die open[DEEPEST_BLOCK];
    int depth = dwarf_child(function, &open[0]) == 0 ? 0 : -1;
    while (depth >= 0) {
        if (is_variable_of_macro(&open[depth]))
            return true;
        if (dwarf_tag(&open[depth]) == DW_TAG_lexical_block && depth + 1 < DEEPEST_BLOCK &&
            dwarf_child(&open[depth], &open[depth + 1]) == 0) {
            depth++;
            continue;
        }
        while (depth >= 0 && dwarf_siblingof(&open[depth], &open[depth]) != 0)
            depth--;
    }
    return false;
}

bool function_is_marked(struct symbol_table *table, const struct symbol *function)
{
    Dwarf_Die *entry = symbol_table_entry(table, function);
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!entry)
        return false;
    /* The compiler's copy of a function may leave the variables to the original's entry. */
    return declares_variable_of_macro(entry) ||
           (dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), &origin) &&
            declares_variable_of_macro(&origin));
}
