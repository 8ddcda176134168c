#include "compile/toolchain.h"

#include "cli/helper.h"
#include "cli/own_files.h"
#include "text/prefix.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_A_COMPILER "Name gcc, g++, clang or clang++ first, as in `lapse cc gcc -O2 app.c`."

static const struct compiler_family gcc = {{GCC_HOOK_FLAGS}, "-Wa,--defsym,", NULL, false};
static const struct compiler_family clang = {
    {CLANG_HOOK_FLAGS, "-Qunused-arguments"}, "-D", "-frecord-command-line", true};

/* Returns what the compiler prints, to be freed, or NULL. `question` ends with NULL. */
static char *ask(const char *compiler, const char *const *question, const word_list *options,
                 struct error *error)
{
    word_list words = {NULL, 0, 0};
    bool fits = ARRAY_APPEND(words, compiler);
    for (; *question; question++)
        fits &= ARRAY_APPEND(words, *question);
    for (uint32_t i = 0; i < options->count; i++)
        fits &= ARRAY_APPEND(words, options->at[i]);
    FILE *nothing = fopen("/dev/null", "re");
    FILE *answer = tmpfile();
    char *text = NULL;
    size_t size = 0;
    if (!nothing || !answer) {
        fail(error, "cannot write a temporary file: %s.", strerror(errno));
    } else if (!fits || !ARRAY_APPEND(words, NULL)) {
        fail_for_memory(error);
    } else if (!helper_run(words.at, compiler, nothing, answer, error)) {
        advise(error, NAME_A_COMPILER);
    } else if (getdelim(&text, &size, '\0', answer) < 0) {
        free(text);
        text = NULL;
        fail(error, "%s is neither gcc nor clang.", compiler);
        advise(error, NAME_A_COMPILER);
    }
    free(words.at);
    if (nothing)
        fclose(nothing);
    if (answer)
        fclose(answer);
    return text;
}

bool toolchain_links_with_gnu_ld(const char *compiler, const word_list *options)
{
    struct error ignored;
    char *version = ask(compiler, (const char *[]){"-Wl,--version", NULL}, options, &ignored);
    bool is_gnu = version && begins_with(version, "GNU ld");
    free(version);
    return is_gnu;
}

/* A name such as cc says nothing, so the compiler is asked for its macros. */
static bool find_family(struct toolchain *toolchain, const char *compiler, const word_list *target,
                        struct error *error)
{
    char *macros = ask(compiler, (const char *[]){"-E", "-dM", "-xc", "-", NULL}, target, error);
    bool has_answered = macros != NULL;
    if (has_answered && !strstr(macros, " __GNUC__ ")) {
        fail(error, "%s is neither gcc nor clang.", compiler);
        has_answered = advise(error, NAME_A_COMPILER);
    } else if (has_answered && !(strstr(macros, " __x86_64__ ") && strstr(macros, " __LP64__ ") &&
                                 strstr(macros, " __linux__ "))) {
        fail(error, "%s does not build for x86-64 Linux here, and lapse has hooks only for that.",
             compiler);
        has_answered =
            advise(error, "Mark zones by hand, or use `lapse hotspots` on the plain build.");
    } else if (has_answered) {
        toolchain->family = strstr(macros, " __clang__ ") ? &clang : &gcc;
    }
    free(macros);
    return has_answered;
}

bool toolchain_find(struct toolchain *toolchain, const char *compiler, const word_list *target,
                    struct error *error)
{
    return find_family(toolchain, compiler, target, error) &&
           own_file_find(OWN_LIBRARY, "liblapse_hooks.a", "`lapse cc`", toolchain->hooks, error) &&
           own_file_find(OWN_LIBRARY, "liblapse.a", "`lapse cc`", toolchain->library, error) &&
           own_file_find(OWN_INCLUDE, "", "`lapse cc`", toolchain->include, error);
}
