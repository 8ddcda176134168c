/* Reads a compiler's command line, and makes the one that adds hooks. */
#ifndef LAPSE_COMPILE_COMPILER_LINE_H
#define LAPSE_COMPILE_COMPILER_LINE_H

#include "compile/toolchain.h"
#include "profile/containers.h"

typedef ARRAY_OF(const char *) word_list;

/* What a command line asks for. Its texts point into `words`. */
struct compiler_line {
    char **words;    /* with response files read in */
    int name_length; /* how many words name the compiler, as in "ccache gcc" */
    bool has_inputs; /* unlike --version */
    bool compiles;
    bool links; /* a program or a shared library */
    bool strips;
    const char *output;
    const char *target;   /* an option such as -m32, or NULL */
    const char *conflict; /* an option that the hooks cannot work with, or NULL */
};

struct compiler_line compiler_line_read(char **words);
void compiler_line_free(struct compiler_line *line);
/* Appends the compiler, then hooks and debug info around the user's options. `words` is as typed.
 */
bool compiler_line_add_hooks(const struct compiler_line *line, char **words,
                             const struct toolchain *toolchain, bool keeps_lto, word_list *result);

#endif
