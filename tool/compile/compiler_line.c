#include "compile/compiler_line.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCHERS "ccache sccache distcc icecc"
#define TAKE_A_WORD                                                                                \
    "-o -x -I -D -U -L -l -B -T -u -z -e -A -MF -MT -MQ -MJ -include -imacros -isystem -iquote "   \
    "-idirafter -isysroot -iprefix -iwithprefix -include-pch -Xlinker -Xassembler -Xclang -mllvm " \
    "-Xpreprocessor -target --sysroot --param -aux-info -dumpbase -dumpdir -dumpbase-ext -specs"
#define STOP_BEFORE_LINKING "-c -S -E -M -MM -r -fsyntax-only --precompile --analyze -###"
#define AGAINST_HOOKS "-p -pg -finstrument-functions -masm=intel"
#define AGAINST_NAMES "-g0 -s -Wl,-s -Wl,--strip-all -Wl,-S -Wl,--strip-debug"

static bool is_one_of(const char *word, const char *list)
{
    for (size_t length = strlen(word); length > 0 && *list; list += strspn(list, " ")) {
        size_t item = strcspn(list, " ");
        if (item == length && strncmp(list, word, length) == 0)
            return true;
        list += item;
    }
    return false;
}

static void note_input(struct compiler_line *line, const char *path, const char *language)
{
    const char *extension = strrchr(lbasename(path), '.');
    extension = extension ? extension : "";
    bool is_header = language ? strstr(language, "-header") != NULL
                              : is_one_of(extension, ".h .hh .hpp .hxx .H");
    bool is_object =
        !language && (is_one_of(extension, ".o .obj .lo .a .so") || strstr(path, ".so."));
    line->has_inputs = true;
    line->compiles |= !is_object;
    line->links |= !is_header;
}

struct compiler_line compiler_line_read(char **words)
{
    struct compiler_line line = {.words = dupargv(words), .name_length = 1, .output = "a.out"};
    char **typed = line.words;
    int count = countargv(words);
    expandargv(&count, &line.words);
    if (line.words != typed)
        freeargv(typed);
    if (words[1] && is_one_of(lbasename(words[0]), LAUNCHERS))
        line.name_length = 2;
    const char *language = NULL;
    bool stops_early = false;
    for (int i = line.name_length; i < count; i++) {
        const char *word = line.words[i];
        bool takes_next = is_one_of(word, TAKE_A_WORD) && i + 1 < count;
        const char *value = takes_next ? line.words[++i] : word + strnlen(word, 2);
        if (word[0] != '-' || word[1] == '\0')
            note_input(&line, word, language);
        else if (word[1] == 'o')
            line.output = value;
        else if (word[1] == 'x')
            language = strcmp(value, "none") == 0 ? NULL : value;
        else if (is_one_of(word, "-m16 -m32 -mx32 -m64") ||
                 strncmp(word, "--target=", strlen("--target=")) == 0)
            line.target = word;
        else if (is_one_of(word, AGAINST_HOOKS))
            line.conflict = word;
        line.strips |= is_one_of(word, AGAINST_NAMES);
        stops_early |= is_one_of(word, STOP_BEFORE_LINKING);
    }
    line.links &= !stops_early;
    return line;
}

void compiler_line_free(struct compiler_line *line)
{
    freeargv(line->words);
}

static bool append_words(word_list *result, const char *const *words)
{
    for (; *words; words++)
        if (!ARRAY_APPEND(*result, *words))
            return false;
    return true;
}

#define APPEND(result, ...) append_words(result, (const char *[]){__VA_ARGS__, NULL})

bool compiler_line_add_hooks(const struct compiler_line *line, char **words,
                             const struct toolchain *toolchain, bool keeps_lto, word_list *result)
{
    bool fits = true;
    /* A response file stays one if it can, since its words may be too many for a command. */
    words = line->strips ? line->words : words;
    for (int i = 0; words[i]; i++) {
        /* First, so that the user's own choice of debug info wins. */
        if (i == line->name_length)
            fits &= APPEND(result, "-g");
        if (!is_one_of(words[i], AGAINST_NAMES) || is_one_of(words[i - 1], TAKE_A_WORD))
            fits &= APPEND(result, words[i]);
    }
    fits &= append_words(result, toolchain->family->hook_flags) &&
            APPEND(result, "-DLAPSE_INSTRUMENTED", "-idirafter", toolchain->include);
    /* A link alone keeps -flto, which other people's archives may need. */
    if (line->compiles && !keeps_lto)
        fits &= APPEND(result, "-fno-lto");
    /* With link-time optimisation, the calls to the hooks appear after the archives are searched.
     */
    if (line->links)
        fits &= APPEND(result, "-Wl,--build-id,-u,lapse_hooks,-u,__lapse_enter__", "-Xlinker",
                       toolchain->hooks, "-Xlinker", toolchain->library, "-pthread");
    return fits;
}
