#include "count/outline.h"

#include "profile/arithmetic.h"
#include "region/layout.h"
#include "symbols/frame_bounds.h"
#include "text/prefix.h"

enum { HIGHEST_ADDRESS = 1 << 30 };

/* Go reads its code, and the others mark code that lapse or another tracer reads or rewrites. */
#define SECTIONS_OF_SELF_READERS                                                                   \
    ".go.buildinfo|.note.go.buildid|xray_instr_map|__patchable_function_entries|__return_loc"
#define SECTIONS_OF_IMPORTS ".plt|.plt.sec|.plt.got|.iplt"

static bool is_one_of(const char *names, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = names; length > 0 && (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == '|') && (at[length] == '|' || !at[length]))
            return true;
    return false;
}

struct section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
};

static bool next_section(const struct code_map *map, struct section *section)
{
    Elf *elf = map->table.elf;
    size_t names = 0;
    section->handle = elf_nextscn(elf, section->handle);
    if (!gelf_getshdr(section->handle, &section->header) || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    const char *name = elf_strptr(elf, names, section->header.sh_name);
    section->name = name ? name : "";
    return true;
}

/* Returns NULL unless all of it is loaded from the file. */
static const uint8_t *contents_of(const struct code_map *map, const GElf_Shdr *header)
{
    size_t size;
    const uint8_t *bytes = symbol_table_bytes(&map->table, header->sh_addr, &size);
    return (header->sh_flags & SHF_ALLOC) && size >= header->sh_size ? bytes : NULL;
}

static bool holds_code(const struct code_map *map, const GElf_Shdr *header)
{
    return (header->sh_flags & SHF_EXECINSTR) && header->sh_size > 0 &&
           header->sh_addr + header->sh_size < HIGHEST_ADDRESS && contents_of(map, header);
}

static void copy_code(struct code_map *map)
{
    map->start = HIGHEST_ADDRESS;
    for (struct section at = {0}; next_section(map, &at);) {
        if (is_one_of(SECTIONS_OF_SELF_READERS, at.name))
            map->refusal = UNCOUNTED_READS_OWN_CODE;
        if (holds_code(map, &at.header)) {
            map->start = (uint32_t)smaller_of(map->start, at.header.sh_addr);
            map->end = (uint32_t)larger_of(map->end, at.header.sh_addr + at.header.sh_size);
        }
    }
    if (map->end == 0)
        map->refusal = UNCOUNTED_NO_BOUNDS;
    if (map->refusal)
        return;
    /* A search for distances looks a few bytes past the end. */
    map->bytes = calloc(map->end - map->start + sizeof(uint64_t), 1);
    map->marks = calloc(map->end - map->start + sizeof(uint64_t), 1);
    map->lacks_memory = !map->bytes || !map->marks;
    for (struct section at = {0}; !map->lacks_memory && next_section(map, &at);) {
        if (!holds_code(map, &at.header))
            continue;
        uint32_t start = (uint32_t)at.header.sh_addr;
        memcpy(map->bytes + (start - map->start), contents_of(map, &at.header), at.header.sh_size);
        if (is_one_of(SECTIONS_OF_IMPORTS, at.name))
            memset(marks_at(map, start), MARK_IMPORTS, at.header.sh_size);
        else
            CODE_MAP_ADD(map, map->sections,
                         (struct stretch){start, start + (uint32_t)at.header.sh_size});
    }
}

static bool add_function(struct frame_bounds bounds, void *context)
{
    struct code_map *map = context;
    struct function function = {.start = (uint32_t)bounds.address,
                                .end = (uint32_t)(bounds.address + bounds.size),
                                .starts_as_function = bounds.starts_as_function,
                                .has_handlers = bounds.has_handlers};
    for (uint32_t i = 0; i < map->sections.count; i++)
        if (bounds.address >= map->sections.at[i].start &&
            bounds.address < map->sections.at[i].end &&
            bounds.size <= map->sections.at[i].end - bounds.address)
            CODE_MAP_ADD(map, map->functions, function);
    return !map->lacks_memory;
}

static const char *read_symbol(const struct code_map *map, Elf_Scn *table, size_t index,
                               GElf_Sym *symbol)
{
    GElf_Shdr header;
    if (!gelf_getshdr(table, &header) || !gelf_getsym(elf_getdata(table, NULL), (int)index, symbol))
        return NULL;
    const char *name = elf_strptr(map->table.elf, header.sh_link, symbol->st_name);
    return name ? name : "";
}

/* Code may be built without unwind information. V8 runs a copy of its own, at another address. */
static void add_named_functions(struct code_map *map, const struct section *table)
{
    GElf_Sym symbol;
    const char *name;
    for (size_t i = 0; (name = read_symbol(map, table->handle, i, &symbol)); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0 &&
            !is_marked(map, symbol.st_value, MARK_FUNCTION) && !begins_with(name, "Builtins_"))
            add_function((struct frame_bounds){symbol.st_value, symbol.st_size, false, true}, map);
}

static int by_start(const void *left, const void *right)
{
    return compare_numbers(((const struct function *)left)->start,
                           ((const struct function *)right)->start);
}

static void list_functions(struct code_map *map)
{
    frame_bounds_visit(&map->table, add_function, map);
    for (uint32_t i = 0; i < map->functions.count; i++)
        set_mark(map, map->functions.at[i].start, MARK_FUNCTION);
    for (struct section at = {0}; next_section(map, &at);)
        if (at.header.sh_type == SHT_SYMTAB || at.header.sh_type == SHT_DYNSYM)
            add_named_functions(map, &at);
    ARRAY_SORT(map->functions, by_start);
    struct function *functions = map->functions.at;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < map->functions.count; i++) {
        /* A linker that folds equal functions may keep an entry for each. */
        if (kept > 0 && functions[i].start < functions[kept - 1].end) {
            functions[kept - 1].is_doubtful |= functions[i].start != functions[kept - 1].start ||
                                               functions[i].end != functions[kept - 1].end;
            continue;
        }
        functions[kept++] = functions[i];
        set_mark(map, functions[i].start, MARK_FUNCTION);
    }
    map->functions.count = kept;
    for (uint32_t row = map->start, at = 0; row < map->end; row += CODE_ROW_SIZE) {
        while (at < kept && functions[at].end <= row)
            at++;
        CODE_MAP_ADD(map, map->first_in_row, at);
    }
}

static void note_resolver(struct code_map *map, uint64_t address)
{
    struct function *resolver = function_starting_at(map, address);
    if (resolver)
        resolver->is_resolver = true;
}

static void read_symbols(struct code_map *map, const struct section *table)
{
    GElf_Sym symbol;
    const char *name;
    bool is_for_loader = table->header.sh_type == SHT_DYNSYM;
    for (size_t i = 0; (name = read_symbol(map, table->handle, i, &symbol)); i++) {
        if (symbol.st_shndx == SHN_UNDEF) {
            map->may_patch_itself |= is_for_loader && strcmp(name, "mprotect") == 0;
            map->is_for_gprof |= strstr(name, "monstartup") != NULL;
            continue;
        }
        if (GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        /* BoringSSL checks a hash of its code in memory. */
        if (strcmp(name, "BORINGSSL_bcm_text_start") == 0)
            map->refusal = UNCOUNTED_READS_OWN_CODE;
        if (is_for_loader)
            set_mark(map, symbol.st_value, MARK_POINTED_AT);
        if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
            note_resolver(map, symbol.st_value);
        struct function *function = function_starting_at(map, symbol.st_value);
        if (function && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
            function->is_named = true;
            function->is_named_cold |= strstr(name, ".cold") != NULL;
        }
    }
}

static void add_import(struct code_map *map, uint64_t slot, const char *name)
{
    uint32_t *index = index_map_slot(&map->imports_by_slot, slot);
    map->lacks_memory |=
        !ARRAY_APPEND_IF_NEW(map->imports, index, (struct import){name, (uint32_t)slot, NO_INDEX});
}

static void read_relocations(struct code_map *map, const struct section *table)
{
    Elf_Scn *symbols = elf_getscn(map->table.elf, table->header.sh_link);
    Elf_Data *data = elf_getdata(table->handle, NULL);
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        GElf_Sym symbol = {0};
        const char *name = GELF_R_SYM(relocation.r_info) != 0
                               ? read_symbol(map, symbols, GELF_R_SYM(relocation.r_info), &symbol)
                               : "";
        uint64_t value = symbol.st_value + (uint64_t)relocation.r_addend;
        /* The loader would write into the code, perhaps after it was changed. */
        if (is_code(map, relocation.r_offset))
            map->refusal = UNCOUNTED_READS_OWN_CODE;
        if (type == R_X86_64_RELATIVE || type == R_X86_64_64)
            set_mark(map, value, MARK_POINTED_AT);
        if (type == R_X86_64_IRELATIVE)
            note_resolver(map, value);
        if (name &&
            (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_IRELATIVE))
            add_import(map, relocation.r_offset, name);
    }
}

/* A fixed binary has no relocations to show its pointers, and packed ones leave theirs in place. */
static void search_data(struct code_map *map, const GElf_Shdr *header)
{
    const uint8_t *bytes = contents_of(map, header);
    if (!bytes || (header->sh_flags & SHF_EXECINSTR) ||
        !(map->is_fixed || (header->sh_flags & SHF_WRITE)))
        return;
    for (size_t at = 0; at + sizeof(uint64_t) <= header->sh_size; at++) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        if ((header->sh_addr + at) % sizeof word == 0 ||
            (map->is_fixed && is_marked(map, word, MARK_FUNCTION)))
            set_mark(map, word, MARK_POINTED_AT);
    }
}

/* Notes the functions that a table of distances from its own start leads to. */
static void read_relative_table(struct code_map *map, uint32_t table, const uint8_t *entries,
                                size_t size)
{
    for (size_t at = 0; at + sizeof table <= size; at += sizeof table) {
        uint32_t distance = number_at(entries + at);
        if ((distance != 0 || at == 0) &&
            !is_marked(map, table + distance, MARK_FUNCTION | MARK_IMPORTS))
            return;
        struct function *function = function_starting_at(map, table + distance);
        if (function)
            function->is_reached_unseen = true;
    }
}

/*
 * clang's relative vtables need no relocations. Before each lie the offset to the object's top,
 * which is 0 or a little less, and the distance to its type's information.
 */
static void search_relative_vtables(struct code_map *map, const GElf_Shdr *header)
{
    enum { WORD = sizeof(uint32_t), HEAD = 2 * WORD, LARGEST_OBJECT = 1 << 12 };
    const uint8_t *bytes = contents_of(map, header);
    if (!bytes || (header->sh_flags & SHF_EXECINSTR))
        return;
    for (size_t at = HEAD; at + WORD <= header->sh_size; at += WORD)
        if (0 - number_at(bytes + at - HEAD) < LARGEST_OBJECT)
            read_relative_table(map, (uint32_t)(header->sh_addr + at), bytes + at,
                                header->sh_size - at);
}

static void read_section(struct code_map *map, const struct section *section)
{
    switch (section->header.sh_type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM:
        read_symbols(map, section);
        break;
    case SHT_RELA:
        if (section->header.sh_flags & SHF_ALLOC)
            read_relocations(map, section);
        break;
    case SHT_PROGBITS:
    case SHT_DYNAMIC:
    case SHT_INIT_ARRAY:
    case SHT_FINI_ARRAY:
    case SHT_PREINIT_ARRAY:
        if (!is_one_of(".eh_frame|.eh_frame_hdr|.gcc_except_table", section->name)) {
            search_data(map, &section->header);
            search_relative_vtables(map, &section->header);
        }
        break;
    default:
        break;
    }
}

void outline_read(struct code_map *map)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(map->table.elf, &header) || header.e_machine != EM_X86_64 ||
        header.e_ident[EI_CLASS] != ELFCLASS64) {
        map->refusal = UNCOUNTED_OUT_OF_REACH;
        return;
    }
    map->is_fixed = header.e_type == ET_EXEC;
    copy_code(map);
    if (!map->refusal && !map->lacks_memory)
        list_functions(map);
    for (struct section at = {0}; !map->refusal && !map->lacks_memory && next_section(map, &at);)
        read_section(map, &at);
    if (map->lacks_memory)
        map->refusal = UNCOUNTED_REFUSED;
    /* Nothing returns from the program's first function, so its unwind rules are unlike others'. */
    struct function *first = map->refusal ? NULL : function_starting_at(map, header.e_entry);
    if (first && header.e_entry != 0) {
        first->starts_as_function = true;
        set_mark(map, first->start, MARK_POINTED_AT);
    }
}

void outline_free(struct code_map *map)
{
    free(map->bytes);
    free(map->marks);
    free(map->sections.at);
    free(map->functions.at);
    free(map->first_in_row.at);
    free(map->imports.at);
    free(map->sites.at);
    free(map->loads.at);
    index_map_free(&map->imports_by_slot);
}
