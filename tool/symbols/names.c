#include "symbols/names.h"

#include "profile/arithmetic.h"
#include "profile/profile.h"
#include "symbols/demangle.h"
#include "symbols/indirect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t symbol_length_without_version(const char *symbol)
{
    const char *mark = strchrnul(symbol, '@');
    return mark == symbol || strcmp(mark, STUB_SUFFIX) == 0 ? strlen(symbol)
                                                            : (size_t)(mark - symbol);
}

/* It takes the name over. */
static char *name_of_stub(char *name)
{
    char *longer;
    if (!name || asprintf(&longer, "%s" STUB_SUFFIX, name) < 0)
        longer = NULL;
    free(name);
    return longer;
}

struct symbol_names symbol_names_of(const char *symbol)
{
    const char *mark = strchrnul(symbol + (symbol[0] == '@'), '@');
    char *bare = strndup(symbol, smaller_of((size_t)(mark - symbol), REGION_TEXT_MAX));
    struct symbol_names names = {.full_name = bare ? symbol_full_name(bare) : NULL};
    names.name = names.full_name ? symbol_zone_name(bare, names.full_name) : NULL;
    free(bare);
    if (strcmp(mark, STUB_SUFFIX) == 0 && (names.full_name = name_of_stub(names.full_name)))
        names.name = name_of_stub(names.name);
    if (!names.full_name)
        symbol_names_free(&names);
    return names;
}

void symbol_names_free(struct symbol_names *names)
{
    free(names->name);
    free(names->full_name);
    *names = (struct symbol_names){NULL, NULL};
}
