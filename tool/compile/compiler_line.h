/* Reads a compiler's command line, and makes the one that adds hooks. */
#ifndef LAPSE_COMPILE_COMPILER_LINE_H
#define LAPSE_COMPILE_COMPILER_LINE_H

#include "compile/toolchain.h"

/* What a command line asks for. Its texts point into `words`. */
struct compiler_line {
    char **words;    /* with response files read in, and without what would strip names */
    int name_length; /* how many words name the compiler, as in "ccache gcc" */
    bool has_inputs; /* unlike --version */
    bool compiles;
    bool links;          /* a program or a shared library */
    bool strips;         /* as typed */
    char *response_file; /* stands for the options in `words`, or is NULL */
    const char *output;
    word_list target; /* options such as -m32 */
    word_list linker; /* the options that choose it */
    bool drops_unused;
    const char *conflict; /* an option that the hooks cannot work with, or NULL */
};

/* It must be freed either way. */
bool compiler_line_read(struct compiler_line *line, char **words, struct error *error);
void compiler_line_free(struct compiler_line *line);
/* Appends the compiler, then hooks and debug info around the user's options. `words` is as typed.
 */
bool compiler_line_add_hooks(const struct compiler_line *line, char **words,
                             const struct toolchain *toolchain, bool keeps_lto, word_list *result);

#endif
