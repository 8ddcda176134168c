#include "symbols/namer.h"

#include "symbols/names.h"
#include "symbols/whereabouts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct known_binary {
    struct known_binary *next;
    struct symbol_table table; /* its binary is NULL if there is a fault */
    enum binary_fault fault;
    size_t length;
    char module[];
};

static struct known_binary *known_binaries;

static struct known_binary *find_binary(struct text module, uint32_t pid)
{
    struct known_binary *known = known_binaries;
    while (known && (known->length != module.length ||
                     memcmp(known->module, module.bytes, module.length) != 0))
        known = known->next;
    if (known || !(known = calloc(1, sizeof *known + module.length + 1)))
        return known;
    memcpy(known->module, module.bytes, module.length);
    known->length = module.length;
    known->next = known_binaries;
    struct whereabouts found;
    whereabouts_find(&found, module, pid, &known->table);
    known->fault = found.fault;
    return known_binaries = known;
}

static void note_fault(struct profile *profile, struct faulty_binary binary)
{
    for (uint32_t i = 0; i < profile->faulty_binaries.count; i++)
        if (profile->faulty_binaries.at[i].module == binary.module)
            return;
    (void)ARRAY_APPEND(profile->faulty_binaries, binary);
}

static uint32_t add_string(struct profile *profile, const char *string)
{
    return string && string[0]
               ? profile_add_text(profile, string, smaller_of(strlen(string), REGION_TEXT_MAX))
               : NO_INDEX;
}

void namer_name_code(struct profile *profile, struct profile_zone *zone)
{
    struct known_binary *known =
        find_binary(profile->texts.at[zone->module],
                    profile->processes.at[profile->processes.count - 1].pid_here);
    if (!known)
        return;
    const struct symbol *function = symbol_table_find(&known->table, zone->offset);
    if (!function) {
        note_fault(profile,
                   (struct faulty_binary){zone->module,
                                          known->table.binary ? BINARY_STRIPPED : known->fault});
        return;
    }
    if (known->table.binary->loss.cause[0])
        note_fault(profile, (struct faulty_binary){zone->module, BINARY_ZSTD});
    struct source_place place;
    symbol_table_place(&known->table, function, &place);
    struct symbol_names names = symbol_names_of(function->name);
    zone->kind = ZONE_SYMBOL;
    zone->name = add_string(profile, names.name);
    zone->full_name = names.name && strcmp(names.name, names.full_name) != 0
                          ? add_string(profile, names.full_name)
                          : NO_INDEX;
    zone->file = add_string(profile, place.file);
    zone->line = place.line;
    symbol_names_free(&names);
}
