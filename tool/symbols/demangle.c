#include "symbols/demangle.h"

#include "record/signature.h"

#include <ctype.h>
#include <fnmatch.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEMPLATE_ARGUMENTS = 24 };

static const char *const clone_marks[] = {" [clone ", ".isra",        ".constprop", ".part",
                                          ".cold",    ".lto_priv",    ".llvm",      ".localalias",
                                          ".__uniq",  ".specialized", "._omp_fn"};

/* Namespaces that only carry a library's version. */
static const char *const version_namespaces[] = {
    "__cxx11::", "__1::", "_V2::", "(anonymous namespace)::"};

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

size_t symbol_length_without_clone(const char *name, size_t length)
{
    for (size_t i = 0; i < sizeof clone_marks / sizeof *clone_marks; i++) {
        const char *mark = clone_marks[i];
        const char *found = memmem(name, length, mark, strlen(mark));
        if (!found || found == name)
            continue;
        const char *after = found + strlen(mark);
        if (after == name + length || *after == '.')
            length = (size_t)(found - name);
    }
    return length;
}

char *symbol_full_name(const char *symbol)
{
    /* No name in C or C++ has a dot, so what follows one is the compiler's. */
    char *plain = strndup(symbol, symbol[0] ? 1 + strcspn(symbol + 1, ".@") : 0);
    char *full =
        plain && begins_with(plain, "_Z") ? cplus_demangle(plain, DMGL_PARAMS | DMGL_ANSI) : NULL;
    if (!full)
        return plain;
    free(plain);
    return full;
}

/*
 * The length of the brackets that open at `text`, or 0 if they never close. Finding that out reads
 * the rest of the name, so `unclosed` counts it, and after a few it is assumed.
 */
static size_t bracket_length(const char *text, const char *end, char open, char close,
                             int *unclosed)
{
    enum { MOST_UNCLOSED = 16 };
    int depth = 0;
    if (*unclosed == MOST_UNCLOSED)
        return 0;
    for (const char *at = text; at < end; at++) {
        depth += (*at == open) - (*at == close && !(close == '>' && at[-1] == '-'));
        if (depth == 0)
            return (size_t)(at - text) + 1;
    }
    ++*unclosed;
    return 0;
}

static size_t noise_length(const char *text, const char *end, bool begins_word, int *unclosed)
{
    for (size_t i = 0; begins_word && i < sizeof version_namespaces / sizeof *version_namespaces;
         i++) {
        if (begins_with(text, version_namespaces[i]))
            return strlen(version_namespaces[i]);
    }
    size_t word = begins_word ? strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
    if (begins_with(text + word, "::") && memmem(text, word, "_abi_v", strlen("_abi_v")))
        return word + strlen("::");
    return begins_with(text, "[abi:") ? bracket_length(text, end, '[', ']', unclosed) : 0;
}

static size_t operator_length(const char *text, bool begins_word)
{
    if (!begins_word || !begins_with(text, "operator"))
        return 0;
    const char *symbol = text + strlen("operator");
    return strlen("operator") + (begins_with(symbol, "()") ? 2 : strspn(symbol, "<>=-"));
}

char *symbol_short_name(const char *full_name)
{
    const char *text = full_name;
    size_t length = strlen(text);
    if (!strpbrk(text, "(<") || (*text == '(' && !begins_with(text, "(anonymous")))
        return strdup(text);
    signature_shorten(&text, &length);
    char *name = malloc(length + 1);
    char *out = name;
    int unclosed = 0;
    for (const char *at = text, *end = text + length; name && at < end;) {
        bool begins_word = at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        size_t noise = noise_length(at, end, begins_word, &unclosed);
        size_t kept = operator_length(at, begins_word);
        size_t inside = *at == '<'   ? bracket_length(at, end, '<', '>', &unclosed)
                        : *at == '(' ? bracket_length(at, end, '(', ')', &unclosed)
                                     : 0;
        if (noise) {
            at += noise;
        } else if (inside > LONGEST_TEMPLATE_ARGUMENTS) {
            out = stpcpy(out, *at == '<' ? "<…>" : "(…)");
            at += inside;
        } else {
            kept = kept && kept <= (size_t)(end - at) ? kept : 1;
            out = mempcpy(out, at, kept);
            at += kept;
        }
    }
    if (name)
        *out = '\0';
    return name;
}

bool symbol_matches(const char *symbol, const char *glob)
{
    char *full_name = symbol_full_name(symbol);
    char *name = full_name ? symbol_short_name(full_name) : NULL;
    bool matches = name && (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0 ||
                            fnmatch(glob, full_name, 0) == 0);
    free(name);
    free(full_name);
    return matches;
}
