#include "symbols/definition.h"

#include "symbols/binary.h"

static Dwarf_Addr address_of_row(Dwarf_Lines *rows, size_t index)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
    return address;
}

/* dwarf_getsrc_die gives the last row of an address, which may be of a function inlined there. */
static const char *find_first_line(Dwarf_Die *unit, Dwarf_Addr start, uint64_t size, int *line)
{
    Dwarf_Lines *rows;
    size_t count;
    size_t first = 0;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return NULL;
    for (size_t end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (address_of_row(rows, middle) < start)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < count && address_of_row(rows, i) - start < size; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        bool is_end;
        if (dwarf_lineendsequence(row, &is_end) == 0 && !is_end && dwarf_lineno(row, line) == 0 &&
            *line > 0)
            return dwarf_linesrc(row, NULL, NULL);
    }
    return NULL;
}

const char *definition_find(Dwarf_Die *unit, Dwarf_Die *function, Dwarf_Addr start, uint64_t size,
                            int *line)
{
    const char *file = function && function->addr ? binary_declaring_file(function) : "";
    if (file[0] && dwarf_decl_line(function, line) == 0 && *line > 0)
        return file;
    if ((file = find_first_line(unit, start, size, line)))
        return file;
    /* What has no line at all, such as the caller of a file's initializers, stands for its file. */
    Dwarf_Die split;
    bool is_split = !dwarf_diename(unit) &&
                    dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 &&
                    split.addr;
    file = dwarf_diename(is_split ? &split : unit);
    *line = file ? 1 : 0;
    return file;
}
