#include "symbols/function_at.h"

#include "profile/arithmetic.h"
#include "symbols/demangle.h"
#include "symbols/frame_bounds.h"
#include "symbols/indirect.h"

#include <string.h>

struct stretch {
    uint64_t start, end;
};

static void narrow_at(struct stretch *stretch, uint64_t offset, uint64_t border)
{
    if (border <= offset)
        stretch->start = larger_of(stretch->start, border);
    else
        stretch->end = smaller_of(stretch->end, border);
}

static void narrow_between(struct stretch *stretch, uint64_t offset, const symbol_list *symbols)
{
    uint32_t before = symbols_count_up_to(symbols, offset);
    if (before > 0) {
        const struct symbol *last = &symbols->at[before - 1];
        narrow_at(stretch, offset, last->offset);
        narrow_at(stretch, offset, last->offset + last->size);
    }
    if (before < symbols->count)
        narrow_at(stretch, offset, symbols->at[before].offset);
}

static void narrow_to_range(struct stretch *stretch, uint64_t offset, uint64_t start, uint64_t size)
{
    narrow_at(stretch, offset, start);
    narrow_at(stretch, offset, start + size);
}

static struct stretch section_around(const struct symbol_table *table, uint64_t offset)
{
    struct stretch stretch = {0, UINT64_MAX};
    GElf_Phdr segment;
    GElf_Shdr header;
    for (int i = 0; gelf_getphdr(table->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            narrow_to_range(&stretch, offset, symbol_table_offset(table, segment.p_vaddr),
                            segment.p_memsz);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(table->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            narrow_to_range(&stretch, offset, symbol_table_offset(table, header.sh_addr),
                            header.sh_size);
    return stretch;
}

static void infer_functions(struct symbol_table *table)
{
    if (table->has_inferred)
        return;
    table->has_inferred = true;
    frame_bounds_read(table);
    indirect_name_code(table);
    symbols_sort(&table->inferred);
}

struct symbol function_at(struct symbol_table *table, uint64_t offset)
{
    const struct symbol *listed = symbol_table_find(table, offset);
    if (listed && strncmp(listed->name, "__", 2) != 0)
        return *listed;
    infer_functions(table);
    const struct symbol *known = symbols_find(&table->inferred, offset);
    known = known ? known : listed ? listed : symbols_find(&table->resolvers, offset);
    if (known)
        return *known;
    struct stretch stretch = section_around(table, offset);
    narrow_between(&stretch, offset, &table->functions);
    narrow_between(&stretch, offset, &table->inferred);
    narrow_between(&stretch, offset, &table->unnamed);
    /* A symbol without a size lasts until the next thing that is known. */
    narrow_between(&stretch, offset, &table->labels);
    uint32_t before = symbols_count_up_to(&table->labels, offset);
    struct symbol function = {.offset = stretch.start};
    if (before > 0 && table->labels.at[before - 1].offset == stretch.start)
        function = table->labels.at[before - 1];
    function.size = stretch.end - stretch.start;
    return function;
}

const struct symbol *function_of_piece(const struct symbol_table *table, const struct symbol *piece)
{
    size_t length = symbol_length_without_clone(piece->name, strlen(piece->name));
    const struct symbol *whole = NULL;
    for (uint32_t i = 0; piece->name[length] && i < table->functions.count; i++) {
        const struct symbol *other = &table->functions.at[i];
        if (strncmp(other->name, piece->name, length) != 0 || other->name[length])
            continue;
        /* Another file's static function of that name is not it. */
        if (other->unit_name ? other->unit_name == piece->unit_name : !whole)
            whole = other;
    }
    return whole ? symbol_table_find(table, whole->offset) : piece;
}
