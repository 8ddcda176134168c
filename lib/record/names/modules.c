#include "record/names/modules.h"

#include "record/state/room.h"

#include <string.h>

/* Above the keys of all sites. */
#define FIRST_CODE_KEY UINT32_C(0x80000000)

static bool take_code_keys(struct anchor *anchor, size_t count, uint32_t *first_key)
{
    uint32_t taken = load_relaxed(&anchor->code_keys);
    do
        if (count >= FIRST_CODE_KEY - taken)
            return false;
    while (!compare_and_swap(&anchor->code_keys, &taken, taken + (uint32_t)count));
    *first_key = FIRST_CODE_KEY + taken;
    return true;
}

struct module *modules_register(struct anchor *anchor, const struct os_module *loaded)
{
    struct name *name = names_module(anchor, loaded->name, loaded->name_length);
    struct module *module = load_acquire(&anchor->modules);
    while (module && (module->name != name || module->size != loaded->size))
        module = module->next;
    if (module) {
        store_relaxed(&module->base, loaded->base);
        return module;
    }
    module = name ? room_allocate_private(anchor, sizeof *module, ROOM_FOR_ESSENTIALS) : NULL;
    if (!module || !take_code_keys(anchor, loaded->size, &module->first_key))
        return NULL;
    module->name = name;
    module->base = loaded->base;
    module->size = (uint32_t)loaded->size;
    module->next = load_acquire(&anchor->modules);
    while (!compare_and_swap(&anchor->modules, &module->next, module))
        continue;
    return module;
}

const char *modules_symbol(struct anchor *anchor, const char *name, size_t length, uint32_t offset)
{
    struct os_module loaded;
    for (struct module *module = load_acquire(&anchor->modules); module; module = module->next) {
        uintptr_t code = load_relaxed(&module->base) + offset;
        /* Another module may have taken its place. */
        if (module->name->length == length && memcmp(module->name->text, name, length) == 0 &&
            os_find_module(code, &loaded) && loaded.name_length == length &&
            memcmp(loaded.name, name, length) == 0)
            return os_symbol_at(code);
    }
    return NULL;
}
