#include "compile/toolchain.h"

#include "cli/helper.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct compiler_family gcc = {{GCC_HOOK_FLAGS}, "-Wa,--defsym,", NULL};
static const struct compiler_family clang = {
    {CLANG_HOOK_FLAGS, "-Qunused-arguments"}, "-D", "-frecord-command-line"};

static bool ask_for_macros(const char *compiler, const word_list *target, FILE *nothing,
                           FILE *answer, struct error *error)
{
    const char *question[] = {compiler, "-E", "-dM", "-xc", "-"};
    const char **words = calloc(COUNT_OF(question) + target->count + 1, sizeof *words);
    if (!words)
        return fail_for_memory(error);
    memcpy(words, question, sizeof question);
    for (uint32_t i = 0; i < target->count; i++)
        words[COUNT_OF(question) + i] = target->at[i];
    bool succeeded = helper_run(words, compiler, nothing, answer, error);
    free(words);
    return succeeded;
}

/* A name such as cc says nothing, so the compiler is asked for its macros. */
static bool find_family(struct toolchain *toolchain, const char *compiler, const word_list *target,
                        struct error *error)
{
    FILE *nothing = fopen("/dev/null", "re");
    FILE *answer = tmpfile();
    char *macros = NULL;
    size_t size = 0;
    bool has_answered =
        (nothing && answer) || fail(error, "cannot write a temporary file: %s.", strerror(errno));
    if (has_answered && !ask_for_macros(compiler, target, nothing, answer, error))
        has_answered =
            advise(error, "Name gcc, g++, clang or clang++ first, as in `lapse cc gcc -O2 app.c`.");
    if (has_answered &&
        (getdelim(&macros, &size, '\0', answer) < 0 || !strstr(macros, " __GNUC__ "))) {
        fail(error, "%s is neither gcc nor clang.", compiler);
        has_answered =
            advise(error, "Name gcc, g++, clang or clang++ first, as in `lapse cc gcc -O2 app.c`.");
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
    if (nothing)
        fclose(nothing);
    if (answer)
        fclose(answer);
    return has_answered;
}

/* The second folder is where the build tree has it. */
static bool find_own_file(const char *installed, const char *built, const char *name,
                          char found[PATH_MAX], struct error *error)
{
    char own[PATH_MAX];
    char path[2 * PATH_MAX];
    const char *folders[] = {installed, built};
    const char *own_folder = realpath("/proc/self/exe", own) ? dirname(own) : ".";
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        snprintf(path, sizeof path, "%s/%s/%s", own_folder, folders[i], name);
        if (realpath(path, found))
            return true;
    }
    fail(error, "`lapse cc` needs %s/%s/%s, which is missing.", own_folder, installed, name);
    return advise(error, "Install all of lapse with `cmake --install`, not the command alone.");
}

bool toolchain_find(struct toolchain *toolchain, const char *compiler, const word_list *target,
                    struct error *error)
{
    return find_family(toolchain, compiler, target, error) &&
           find_own_file(INSTALLED_LIB, "../lib", "liblapse_hooks.a", toolchain->hooks, error) &&
           find_own_file(INSTALLED_LIB, "../lib", "liblapse.a", toolchain->library, error) &&
           find_own_file(INSTALLED_INCLUDE, "../include", "", toolchain->include, error);
}
