#include "symbols/indirect.h"

#include "profile/arithmetic.h"
#include "text/prefix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DISTANCE_SIZE = 4 };

/* An instruction ends with the distance from its end to what it names. `at` is that distance. */
static uint64_t target_of(const uint8_t *code, uint64_t address, size_t at)
{
    uint32_t distance = 0;
    for (size_t i = DISTANCE_SIZE; i-- > 0;)
        distance = distance << 8 | code[at + i];
    return address + at + DISTANCE_SIZE + (uint64_t)(int64_t)(int32_t)distance;
}

/* As __memcpy_avx_unaligned is of memcpy. Any other name of a body stays. */
static bool is_variant_of(const char *body, const char *function)
{
    return strncmp(body, "__", 2) == 0 &&
           memmem(body, strlen(body), function, strcspn(function, "@")) != NULL;
}

static void lend_name(struct symbol_table *table, const struct symbol *lender, uint64_t address)
{
    uint64_t offset = symbol_table_offset(table, address);
    const struct symbol *named = symbol_table_find(table, offset);
    const struct symbol *body = named ? named : symbols_find(&table->unnamed, offset);
    if (!body || body->offset != offset || (named && !is_variant_of(named->name, lender->name)))
        return;
    struct symbol renamed = *lender;
    renamed.offset = offset;
    renamed.size = body->size;
    renamed.unit_name = NULL;
    (void)ARRAY_APPEND(table->inferred, renamed);
}

/* A resolver takes the address of each body that it may choose, with `lea body(%rip)`. */
static void name_bodies(struct symbol_table *table, const struct symbol *resolver)
{
    size_t size;
    uint64_t address = symbol_table_address(table, resolver->offset);
    const uint8_t *code = symbol_table_bytes(table, address, &size);
    for (size_t at = 0; at + 3 + DISTANCE_SIZE <= smaller_of(size, resolver->size); at++)
        if ((code[at] & 0xfb) == 0x48 && code[at + 1] == 0x8d && (code[at + 2] & 0xc7) == 0x05)
            lend_name(table, resolver, target_of(code, address, at + 3));
}

/* In the vDSO, clock_gettime is one jump to code that has no symbol. */
static void name_jump_target(struct symbol_table *table, const struct symbol *function)
{
    static const uint8_t landing[] = {0xf3, 0x0f, 0x1e, 0xfa}; /* endbr64 */
    size_t size;
    uint64_t address = symbol_table_address(table, function->offset);
    const uint8_t *code = symbol_table_bytes(table, address, &size);
    size_t at = size >= sizeof landing && !memcmp(code, landing, sizeof landing) ? 4 : 0;
    if (function->size == at + 1 + DISTANCE_SIZE && function->size <= size && code[at] == 0xe9)
        lend_name(table, function, target_of(code, address, at + 1));
}

static const char *name_of_relocation(const struct symbol_table *table, const GElf_Shdr *section,
                                      const GElf_Rela *relocation)
{
    if (GELF_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE) {
        const struct symbol *resolver = symbols_find(
            &table->resolvers, symbol_table_offset(table, (uint64_t)relocation->r_addend));
        return resolver ? resolver->name : NULL;
    }
    Elf_Scn *symbols = elf_getscn(table->elf, section->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    return gelf_getshdr(symbols, &header) &&
                   gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info),
                               &symbol)
               ? elf_strptr(table->elf, header.sh_link, symbol.st_name)
               : NULL;
}

struct stubs {
    symbol_list list;
    struct index_map by_slot; /* of the global offset table, which the stub jumps through */
};

/* A stub has one `jmp *slot(%rip)`. The first, which calls the loader, has no name for its slot. */
static void find_stubs(const struct symbol_table *table, const char *name, struct stubs *stubs)
{
    GElf_Shdr section;
    size_t size;
    if (!symbol_table_section(table, name, &section))
        return;
    const uint8_t *code = symbol_table_bytes(table, section.sh_addr, &size);
    size = smaller_of(size, section.sh_size);
    /* Not every linker gives their size. Short ones fill up with a two-byte nop. */
    size_t stride = size >= 8 && code[6] == 0x66 && code[7] == 0x90 ? 8 : 16;
    for (size_t start = 0; start + stride <= size; start += stride) {
        const uint8_t *jump = memmem(code + start, stride - DISTANCE_SIZE, "\xff\x25", 2);
        uint32_t *index =
            jump ? index_map_slot(&stubs->by_slot,
                                  target_of(code, section.sh_addr, (size_t)(jump - code) + 2))
                 : NULL;
        struct symbol stub = {.offset = symbol_table_offset(table, section.sh_addr + start),
                              stride};
        if (index && ARRAY_APPEND(stubs->list, stub))
            *index = stubs->list.count - 1;
    }
}

static void name_stub(struct symbol_table *table, struct symbol stub, const char *target)
{
    char *name;
    if (!target || !target[0] ||
        asprintf(&name, "%.*s" STUB_SUFFIX, (int)strcspn(target, "@"), target) < 0)
        return;
    stub.name = name;
    if (ARRAY_APPEND(table->made_names, name))
        (void)ARRAY_APPEND(table->inferred, stub);
    else
        free(name);
}

static void name_stubs(struct symbol_table *table)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    struct stubs stubs = {0};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        find_stubs(table, sections[i], &stubs);
    GElf_Shdr header;
    GElf_Rela relocation;
    for (Elf_Scn *section = NULL; stubs.list.at && (section = elf_nextscn(table->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            uint32_t index = GELF_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE
                                 ? NO_INDEX
                                 : index_map_get(&stubs.by_slot, relocation.r_offset);
            if (index != NO_INDEX)
                name_stub(table, stubs.list.at[index],
                          name_of_relocation(table, &header, &relocation));
        }
    }
    free(stubs.list.at);
    index_map_free(&stubs.by_slot);
}

void indirect_name_code(struct symbol_table *table)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(table->elf, &header) || header.e_machine != EM_X86_64)
        return;
    name_stubs(table);
    for (uint32_t i = 0; i < table->resolvers.count; i++)
        name_bodies(table, &table->resolvers.at[i]);
    for (uint32_t i = 0; i < table->functions.count; i++)
        if (begins_with(table->functions.at[i].name, "__vdso_"))
            name_jump_target(table, symbol_table_find(table, table->functions.at[i].offset));
}
