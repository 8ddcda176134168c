/* What a compiler needs to add hooks: its own flags, and the files of this installation. */
#ifndef LAPSE_COMPILE_TOOLCHAIN_H
#define LAPSE_COMPILE_TOOLCHAIN_H

#include "compile/compiler_line.h"

#include <limits.h>

struct toolchain {
    const char *const *hook_flags; /* ends in NULL */
    char include[PATH_MAX];
    char hooks[PATH_MAX];
    char library[PATH_MAX];
};

bool toolchain_find(struct toolchain *toolchain, const struct compiler_line *line,
                    struct error *error);

#endif
