/* The programs and libraries that have compiler hooks. Each byte of their code has a key. */
#ifndef LAPSE_RECORD_NAMES_MODULES_H
#define LAPSE_RECORD_NAMES_MODULES_H

#include "record/names/names.h"

struct module {
    struct module *next;
    struct name *name;
    uintptr_t base; /* where it was last loaded */
    uint32_t size;
    uint32_t first_key;
};

/* One that is loaded again keeps its keys. Returns NULL without room. Takes the loader's lock. */
INTERNAL struct module *modules_register(struct anchor *anchor, const struct os_module *loaded);
/* The exported function at that place, or NULL. Takes the loader's lock. */
INTERNAL const char *modules_symbol(struct anchor *anchor, const char *name, size_t length,
                                    uint32_t offset);

#endif
