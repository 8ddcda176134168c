#include "compile/compiler_line.h"

#include "compile/stripping.h"
#include "text/prefix.h"

#include <errno.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCHERS "ccache sccache distcc icecc"
#define TAKE_A_WORD                                                                                \
    "-o -x -I -D -U -L -l -B -T -u -z -e -A -MF -MT -MQ -MJ -include -imacros -isystem -iquote "   \
    "-idirafter -isysroot -iprefix -iwithprefix -include-pch -Xlinker -Xassembler -Xclang -mllvm " \
    "-Xpreprocessor -target --sysroot --param -aux-info -dumpbase -dumpdir -dumpbase-ext -specs "  \
    "--config --for-linker --output"
#define STOP_BEFORE_LINKING "-c -S -E -M -MM -r -fsyntax-only --precompile --analyze -###"
#define AGAINST_HOOKS "-p -pg -finstrument-functions -fxray-instrument -masm=intel"
#define AGAINST_NAMES "-g0 -ggdb0 -gtoggle -s"

/*
 * GNU ld keeps all of a section whose bounds it defines itself, and so each function that has a
 * sled. It does not for bounds that it is told. `.startof.` exists if the section does.
 */
#define IF_SLEDS(address) "DEFINED(.startof.xray_instr_map)?" address ":0"
#define SLED_BOUNDS_FOR_GNU_LD                                                                     \
    "-Wl,-u,.startof.xray_instr_map",                                                              \
        "-Wl,--defsym=__start_xray_instr_map=" IF_SLEDS("ADDR(xray_instr_map)"),                   \
        "-Wl,--defsym=__stop_xray_instr_map=" IF_SLEDS(                                            \
            "ADDR(xray_instr_map)+SIZEOF(xray_instr_map)")

static void note_input(struct compiler_line *line, const char *path, const char *language)
{
    const char *extension = strrchr(lbasename(path), '.');
    extension = extension ? extension : "";
    bool is_header = language ? strstr(language, "-header") != NULL
                              : word_is_one_of(extension, ".h .hh .hpp .hxx .H");
    bool is_object =
        !language && (word_is_one_of(extension, ".o .obj .lo .a .so") || strstr(path, ".so."));
    line->has_inputs = true;
    line->compiles |= !is_object;
    line->links |= !is_header;
}

/* One of clang's configuration files may name a target too. */
static bool chooses_target(const char *option)
{
    return word_is_one_of(option, "-m16 -m32 -mx32 -m64 -target --config") ||
           begins_with(option, "--target=") || begins_with(option, "--config=");
}

/* `option` is its first word, and its value is the next one if it takes one. */
static bool keeps_names(struct strip_filter *filter, char **option, bool has_value)
{
    static const char joined[] = "--for-linker=";
    if (has_value)
        return !word_is_one_of(*option, "-Xlinker --for-linker") ||
               strip_filter_word(filter, option + 1);
    if (begins_with(*option, "-Wl,"))
        return strip_filter_list(filter, option);
    if (!begins_with(*option, joined))
        return !word_is_one_of(*option, AGAINST_NAMES);
    char *value = xstrdup(*option + strlen(joined));
    bool is_kept = strip_filter_word(filter, &value);
    free(*option);
    *option = reconcat(value, joined, value, NULL);
    return is_kept;
}

static int length_of_option(char **option)
{
    return word_is_one_of(option[0], TAKE_A_WORD) && option[1] ? 2 : 1;
}

static bool drop_stripping(struct compiler_line *line, char **typed, struct error *error)
{
    struct strip_filter filter = {false, false, 0};
    char **options = line->words + line->name_length;
    char **kept = options;
    for (char **option = options; *option;) {
        int length = length_of_option(option);
        bool is_kept = keeps_names(&filter, option, length == 2);
        line->strips |= !is_kept || filter.has_dropped;
        for (; length > 0; length--, option++) {
            if (is_kept)
                *kept++ = *option;
            else
                free(*option);
        }
    }
    *kept = NULL;
    /* The words of a response file may be too many for a command. */
    for (; line->strips && *typed && !line->response_file && filter.failure == 0; typed++)
        if (**typed == '@' && !(line->response_file = words_as_response_file(options)))
            filter.failure = errno;
    return filter.failure == 0 ||
           fail(error, "cannot write a response file: %s.", strerror(filter.failure));
}

bool compiler_line_read(struct compiler_line *line, char **words, struct error *error)
{
    *line = (struct compiler_line){.words = words_expand(words), .output = "a.out"};
    line->name_length = line->words[1] && word_is_one_of(lbasename(words[0]), LAUNCHERS) ? 2 : 1;
    if (!drop_stripping(line, words, error))
        return false;
    const char *language = NULL;
    bool stops_early = false;
    bool fits = true;
    for (char **at = line->words + line->name_length; *at; at += length_of_option(at)) {
        const char *word = *at;
        bool has_value = length_of_option(at) == 2;
        const char *value = has_value ? at[1] : word + strnlen(word, 2);
        if (word[0] != '-' || word[1] == '\0')
            note_input(line, word, language);
        else if (word[1] == 'o' || strcmp(word, "--output") == 0)
            line->output = value;
        else if (begins_with(word, "--output="))
            line->output = strchr(word, '=') + 1;
        else if (word[1] == 'x')
            language = strcmp(value, "none") == 0 ? NULL : value;
        else if (chooses_target(word))
            fits &= ARRAY_APPEND(line->target, word) &&
                    (!has_value || ARRAY_APPEND(line->target, value));
        else if (word_is_one_of(word, AGAINST_HOOKS))
            line->conflict = word;
        else if (word[1] == 'B' || begins_with(word, "-fuse-ld=") ||
                 begins_with(word, "--ld-path="))
            fits &= ARRAY_APPEND(line->linker, word) &&
                    (!has_value || ARRAY_APPEND(line->linker, value));
        line->drops_unused |= strstr(word, "-gc-sections") || strstr(value, "-gc-sections");
        stops_early |= word_is_one_of(word, STOP_BEFORE_LINKING);
    }
    line->links &= !stops_early;
    return fits || fail_for_memory(error);
}

void compiler_line_free(struct compiler_line *line)
{
    freeargv(line->words);
    free(line->response_file);
    free(line->target.at);
    free(line->linker.at);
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
    words = line->strips ? line->words : words;
    for (int i = 0; i < line->name_length; i++)
        fits &= APPEND(result, words[i]);
    /* First, so that the user's own choice of debug info wins. */
    fits &= APPEND(result, "-g");
    fits &= line->response_file
                ? APPEND(result, line->response_file)
                : append_words(result, (const char *const *)words + line->name_length);
    fits &= append_words(result, toolchain->family->hook_flags) &&
            APPEND(result, "-DLAPSE_INSTRUMENTED", "-idirafter", toolchain->include);
    /* A link alone keeps -flto, which other people's archives may need. */
    if (line->compiles && !keeps_lto)
        fits &= APPEND(result, "-fno-lto");
    if (line->links)
        fits &= APPEND(result, HOOK_LINK_FLAGS, "-Xlinker", toolchain->hooks, "-Xlinker",
                       toolchain->library, "-pthread");
    if (line->links && line->drops_unused && toolchain->family->has_sleds &&
        toolchain_links_with_gnu_ld(words[line->name_length - 1], &line->linker))
        fits &= APPEND(result, SLED_BOUNDS_FOR_GNU_LD);
    return fits;
}
