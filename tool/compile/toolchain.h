/* What a compiler needs to add hooks: its own flags, and the files of this installation. */
#ifndef LAPSE_COMPILE_TOOLCHAIN_H
#define LAPSE_COMPILE_TOOLCHAIN_H

#include "cli/error.h"
#include "compile/words.h"

#include <limits.h>

struct compiler_family {
    const char *hook_flags[16]; /* ends in NULL */
    /* Together, these leave a name in the object file. */
    const char *defining_option;
    const char *keeping_option; /* or NULL */
    bool has_sleds;
};

struct toolchain {
    const struct compiler_family *family;
    char include[PATH_MAX];
    char hooks[PATH_MAX];
    char library[PATH_MAX];
};

/* `target` holds options such as -m32. */
bool toolchain_find(struct toolchain *toolchain, const char *compiler, const word_list *target,
                    struct error *error);
bool toolchain_links_with_gnu_ld(const char *compiler, const word_list *options);

#endif
