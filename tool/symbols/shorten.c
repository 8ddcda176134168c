#include "symbols/shorten.h"

#include "record/names/signature.h"
#include "text/prefix.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEMPLATE_ARGUMENTS = 24 };

/* Namespaces that only carry a library's version. */
static const char *const version_namespaces[] = {
    "__cxx11::", "__1::", "_V2::", "(anonymous namespace)::"};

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

/*
 * Nothing marks the end of a requires clause. In "f<int>(int) requires A<int>::Local::run()", what
 * the function holds follows at once: a lambda, or a class and one of its functions.
 */
static const char *end_of_constraint(const char *at)
{
    const char *last_scope = NULL;
    const char *scope_before = NULL;
    for (int depth = 0; *at; at++) {
        if (*at == ' ' && at[1] && strchr("<>", at[1]))
            at += strspn(at + 1, "<>="); /* an operator, as in "N > 1" */
        else if (depth == 0 &&
                 (strchr(">),", *at) || begins_with(at, "::'") || begins_with(at, "::$_")))
            return at;
        else if (depth == 0 && *at == '(' && scope_before &&
                 !isalpha((unsigned char)scope_before[-1]))
            return scope_before;
        else if (strchr("<>()", *at))
            depth += *at == '<' || *at == '(' ? 1 : -(at[-1] != '-');
        else if (depth == 0 && (*at == ' ' || begins_with(at, "::"))) {
            scope_before = *at == ' ' ? NULL : last_scope;
            last_scope = *at == ' ' ? NULL : at;
        }
    }
    return at;
}

static void remove_constraints(char *signature)
{
    static const char keyword[] = " requires ";
    char *out = signature;
    for (const char *at = signature; *at;) {
        if (*at == ' ' && begins_with(at, keyword))
            at = end_of_constraint(at + strlen(keyword));
        else
            *out++ = *at++;
    }
    *out = '\0';
}

static char *shorten_unconstrained(const char *text)
{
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

char *shorten_signature(const char *signature, size_t length)
{
    char *copy = strndup(signature, length);
    if (copy && strchr(copy, '('))
        remove_constraints(copy);
    char *name = copy ? shorten_unconstrained(copy) : NULL;
    free(copy);
    return name;
}
