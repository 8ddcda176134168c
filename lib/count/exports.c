#include "count/exports.h"

#include <string.h>

/* The loader has turned these into addresses, unless it cannot write there, as in the vDSO. */
static void *table_of(const struct link_map *binary, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = binary->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    Elf64_Addr place = entry->d_un.d_ptr;
    return entry->d_tag == tag ? (void *)(place > binary->l_addr ? place : place + binary->l_addr)
                               : NULL;
}

bool exports_is_libc(const struct link_map *binary)
{
    static const char name[] = "/libc.so.6";
    return memmem(binary->l_name, strlen(binary->l_name) + 1, name, sizeof name) != NULL;
}

struct hash_table {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    uint64_t filter[]; /* then the buckets, and then each symbol's hash */
};

struct symbol_range {
    uint32_t first, end;
};

/* A binary that has only the older kind of table is searched from end to end. */
static struct symbol_range candidates(const struct link_map *binary, const char *name)
{
    const struct hash_table *table = table_of(binary, DT_GNU_HASH);
    if (!table) {
        const uint32_t *older = table_of(binary, DT_HASH);
        return (struct symbol_range){0, older ? older[1] : 0};
    }
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count - table->first_symbol;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (uint8_t)*letter;
    uint32_t first = table->bucket_count ? buckets[hash % table->bucket_count] : 0;
    uint32_t end = first;
    /* The lowest bit of a hash marks the last symbol of its bucket. */
    while (end != 0 && hashes[end++] % 2 == 0) {
    }
    return (struct symbol_range){first, end};
}

struct exported exports_find(const struct link_map *binary, const char *name)
{
    Elf64_Sym *symbols = table_of(binary, DT_SYMTAB);
    const char *names = table_of(binary, DT_STRTAB);
    for (struct symbol_range range = candidates(binary, name); range.first < range.end;) {
        Elf64_Sym *symbol = &symbols[range.first++];
        if (symbol->st_shndx != SHN_UNDEF && strncmp(names + symbol->st_name, name, SIZE_MAX) == 0)
            return (struct exported){(uint8_t *)(binary->l_addr + symbol->st_value),
                                     symbol->st_size, symbol};
    }
    return (struct exported){0};
}

struct exported exports_find_in_libc(const struct link_map *first, const char *name)
{
    const struct link_map *libc = first;
    while (libc && !exports_is_libc(libc))
        libc = libc->l_next;
    return libc ? exports_find(libc, name) : (struct exported){0};
}
