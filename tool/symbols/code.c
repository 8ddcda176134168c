#include "symbols/code.h"

#include "profile/arithmetic.h"
#include "symbols/demangle.h"
#include "symbols/openmp.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool code_is_binary(const char *path)
{
    struct stat entry;
    char magic[SELFMAG];
    FILE *file = stat(path, &entry) == 0 && S_ISREG(entry.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool is_elf = fread(magic, 1, SELFMAG, file) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    fclose(file);
    return is_elf;
}

static const char *section_name(Elf *elf, GElf_Word section)
{
    GElf_Shdr header;
    size_t names;
    return elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(elf_getscn(elf, section), &header)
               ? elf_strptr(elf, names, header.sh_name)
               : NULL;
}

static bool read_symbols(struct code *code, bool is_object_file)
{
    uint32_t unit = 0;
    for (int i = 1, count = dwfl_module_getsymtab(code->table.module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr loaded;
        GElf_Word section;
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(code->table.module, i, &symbol, &loaded, &section, &elf, NULL);
        int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;
        code->has_all_symbols |= type == STT_FILE;
        /* The linker lists the symbols that it made local under a file without a name. */
        if (type == STT_FILE)
            unit = name[0] ? (uint32_t)i : 0;
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || section == SHN_UNDEF ||
            symbol.st_size == 0)
            continue;
        bool is_static = GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
                         GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
        uint64_t thumb_bit = code->machine == EM_ARM ? symbol.st_value & 1 : 0;
        const struct symbol *renamed = symbol_table_find(&code->table, loaded - code->table.base);
        const char *own_name = renamed && openmp_is_clangs(name) ? renamed->name : name;
        struct code_piece piece = {.address = symbol.st_value - thumb_bit,
                                   .loaded = loaded - thumb_bit,
                                   .size = symbol.st_size,
                                   .symbol = name,
                                   .section = is_object_file ? section_name(elf, section) : NULL,
                                   .full_name = symbol_full_name(own_name),
                                   .unit = is_static ? unit : 0,
                                   .is_clone = symbol_length_without_clone(name, strlen(name)) <
                                               strlen(name)};
        if (!piece.full_name || !ARRAY_APPEND(code->pieces, piece)) {
            free(piece.full_name);
            return false;
        }
    }
    return true;
}

static int by_function(const void *left, const void *right)
{
    const struct code_piece *a = left;
    const struct code_piece *b = right;
    int order = strcmp(a->full_name, b->full_name);
    order = order ? order : compare_numbers(a->unit, b->unit);
    order = order ? order : compare_numbers(a->is_clone, b->is_clone);
    order =
        order ? order : compare_numbers(!!strstr(a->symbol, ".cold"), !!strstr(b->symbol, ".cold"));
    return order ? order : compare_numbers(a->loaded, b->loaded);
}

static void sort_into_functions(struct code *code)
{
    struct code_piece *pieces = code->pieces.at;
    qsort(pieces, code->pieces.count, sizeof *pieces, by_function);
    for (uint32_t i = 0; i < code->pieces.count; i++) {
        bool continues = i > 0 && pieces[i].unit == pieces[i - 1].unit &&
                         strcmp(pieces[i].full_name, pieces[i - 1].full_name) == 0;
        pieces[i].function = continues ? pieces[i - 1].function : i;
    }
}

/* Clones are always static. Those with no body in their own unit are a global function's. */
static void join_clones_to_globals(struct code *code)
{
    struct code_piece *pieces = code->pieces.at;
    for (uint32_t i = 0, first_of_name = 0; i < code->pieces.count; i++) {
        if (strcmp(pieces[i].full_name, pieces[first_of_name].full_name) != 0)
            first_of_name = i;
        if (pieces[pieces[i].function].is_clone && pieces[first_of_name].unit == 0)
            pieces[i].unit = 0;
    }
}

bool code_open(struct code *code, const char *path, struct error *error)
{
    return code_open_in(code, path, "", error);
}

bool code_open_in(struct code *code, const char *path, const char *root, struct error *error)
{
    GElf_Ehdr header;
    struct stat file;
    if (!symbol_table_open_in(&code->table, path, root, error))
        return false;
    snprintf(code->root, sizeof code->root, "%s", root);
    /* Absolute, so that objdump never takes it for an option. Links in /proc must stay as they are.
     */
    code->path = path[0] == '/' ? strdup(path) : realpath(path, NULL);
    if (!code->path || stat(code->path, &file) != 0)
        return fail(error, "cannot open %s: %s.", path, strerror(errno));
    Elf *elf = code->table.module ? dwfl_module_getelf(code->table.module, &code->bias) : NULL;
    if (!elf || !gelf_getehdr(elf, &header)) {
        fail(error, "cannot read %s as a binary: %s.", path, dwfl_errmsg(-1));
        return advise(error, "Give a program, library or object file in ELF format.");
    }
    code->modified = file.st_mtime;
    code->machine = header.e_machine;
    if (!read_symbols(code, header.e_type == ET_REL))
        return fail_for_memory(error);
    if (code->pieces.count > 0) {
        sort_into_functions(code);
        join_clones_to_globals(code);
        sort_into_functions(code);
    }
    return true;
}

void code_close(struct code *code)
{
    for (uint32_t i = 0; i < code->pieces.count; i++)
        free(code->pieces.at[i].full_name);
    free(code->pieces.at);
    free(code->path);
    symbol_table_close(&code->table);
    *code = (struct code){0};
}
