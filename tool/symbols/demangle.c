#include "symbols/demangle.h"

#include "profile/containers.h"
#include "symbols/shorten.h"
#include "text/prefix.h"

#include <ctype.h>
#include <fnmatch.h>
#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* LLVM's, from libc++abi, whose header is for C++ only. */
char *llvm_demangle(const char *symbol, char *buffer, size_t *size,
                    int *status) __asm__("__cxa_demangle");

/* It recurses with no limit of its own. */
enum { LONGEST_SYMBOL_FOR_LLVM = 8192 };

#define CLONE_OPENING " [clone "

/* A copy or a piece of a function counts as that function. */
static const char *const clone_marks[] = {CLONE_OPENING, ".isra",       ".constprop", ".part",
                                          ".cold",       ".lto_priv",   ".llvm",      ".localalias",
                                          ".__uniq",     ".specialized"};

struct wording {
    const char *compilers;
    const char *ours;
};

/* These parts do a job of their own. Their names end with that role, in parentheses. */
static const struct wording role_marks[] = {
    {".actor", "coroutine body"},
    {".resume", "coroutine body"},
    {".destroy", "coroutine destroy"},
    {".cleanup", "coroutine cleanup"},
    {".__await_suspend_wrapper", "coroutine await"},
    {".resolver", "CPU resolver"},
    {"._omp_fn", "OpenMP region"},
    {"._omp_body", "OpenMP region body"},
    {"._omp_task", "OpenMP task"},
    {"._omp_cpyfn", "OpenMP task copy"},
    {"._omp_reduce", "OpenMP reduction"},
    {"._omp_helper", "OpenMP helper"},
};
static const char *const role_openings[] = {" (coroutine ", " (CPU ", " (OpenMP "};

/* The demanglers give these roles before the name. */
static const struct wording role_prefixes[] = {
    {"non-virtual thunk to ", "thunk"},
    {"virtual thunk to ", "virtual thunk"},
    {"covariant return thunk to ", "covariant thunk"},
    {"TLS wrapper function for ", "thread_local access"},
    {"thread-local wrapper routine for ", "thread_local access"},
    {"TLS init function for ", "thread_local initializer"},
    {"thread-local initialization routine for ", "thread_local initializer"},
    {"transaction clone for ", "in a transaction"},
};

/* Functions that belong to no function of the source, by their symbols. A last _ stands for any
 * ending. */
static const struct wording made_functions[] = {
    {"_GLOBAL__sub_I_", "static initializers"},
    {"_GLOBAL__I_", "static initializers"},
    {"_GLOBAL__sub_D_", "static destructors"},
    {"_GLOBAL__D_", "static destructors"},
    {"__static_initialization_and_destruction_", "static initializers (body)"},
    {"__cxx_global_var_init", "static initializer"},
    {"__cxx_global_array_dtor", "static array destructor"},
    {"__tcf_", "static destructor"},
    {"__tls_init", "thread_local initializers"},
};

/* A full name, taken apart. */
struct name_parts {
    const char *signature;
    size_t length;
    char role[64]; /* with its parentheses and a space before them, or empty */
};

static const struct wording *find_prefix(const char *text, const struct wording *table,
                                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (begins_with(text, table[i].compilers))
            return &table[i];
    return NULL;
}

/* Returns where the first of `role_marks` is in the name, or NULL. */
static const char *find_role_mark(const char *name, size_t length, const struct wording **mark)
{
    const char *end = name + length;
    for (const char *at = name + 1; at < end && (at = memchr(at, '.', (size_t)(end - at))); at++) {
        for (*mark = role_marks; *mark < role_marks + COUNT_OF(role_marks); ++*mark) {
            size_t size = strlen((*mark)->compilers);
            if (size <= (size_t)(end - at) && memcmp(at, (*mark)->compilers, size) == 0 &&
                (at + size == end || strchr(".]_", at[size])))
                return at;
        }
    }
    return NULL;
}

static size_t length_before_clone(const char *name, size_t from, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(clone_marks); i++) {
        const char *mark = clone_marks[i];
        const char *found = memmem(name + from, length - from, mark, strlen(mark));
        if (!found || found == name)
            continue;
        const char *after = found + strlen(mark);
        if (after == name + length || *after == '.')
            length = (size_t)(found - name);
    }
    return length;
}

size_t symbol_length_without_clone(const char *name, size_t length)
{
    const struct wording *mark;
    const char *role = find_role_mark(name, length, &mark);
    return length_before_clone(name, role ? (size_t)(role - name) : 0, length);
}

/* Takes the role from a symbol's ".resume", or from valgrind's " [clone .resume]". */
static struct name_parts split_at_mark(const char *name)
{
    struct name_parts parts = {name, strlen(name), ""};
    const struct wording *mark;
    const char *at = find_role_mark(name, parts.length, &mark);
    if (!at)
        return parts;
    const char *after = at + strlen(mark->compilers);
    unsigned long index =
        begins_with(mark->compilers, "._omp_") && *after == '.' ? strtoul(after + 1, NULL, 10) : 0;
    if (index > 0)
        snprintf(parts.role, sizeof parts.role, " (%s %lu)", mark->ours, index + 1);
    else
        snprintf(parts.role, sizeof parts.role, " (%s)", mark->ours);
    parts.length = length_before_clone(name, 0, (size_t)(at - name));
    return parts;
}

static struct name_parts split_full_name(const char *full_name)
{
    struct name_parts parts = split_at_mark(full_name);
    const char *last = strrchr(full_name, '(');
    for (size_t i = 0; last && last > full_name && i < COUNT_OF(role_openings); i++) {
        if (begins_with(last - 1, role_openings[i])) {
            snprintf(parts.role, sizeof parts.role, "%s", last - 1);
            parts.length = (size_t)(last - 1 - full_name);
        }
    }
    const struct wording *prefix = find_prefix(full_name, role_prefixes, COUNT_OF(role_prefixes));
    if (prefix && parts.length > strlen(prefix->compilers)) {
        snprintf(parts.role, sizeof parts.role, " (%s)", prefix->ours);
        parts.signature += strlen(prefix->compilers);
        parts.length -= strlen(prefix->compilers);
    }
    return parts;
}

/* gcc names a coroutine's parts after their frame, "18_Z8downloadi.Frame", and the frame after the
 * coroutine. Only that last name has its parameters and template arguments. */
static void narrow_to_coroutine(struct name_parts *symbol)
{
    static const char frame[] = ".Frame";
    const char *end = symbol->signature + symbol->length;
    end -= symbol->length > 0 && end[-1] == 'E';
    if ((size_t)(end - symbol->signature) < strlen(frame) ||
        !begins_with(end - strlen(frame), frame))
        return;
    for (const char *at = symbol->signature; at < end; at++) {
        char *name;
        if (isdigit((unsigned char)*at) && strtol(at, &name, 10) == end - name) {
            symbol->signature = name;
            symbol->length = (size_t)(end - name) - strlen(frame);
            return;
        }
    }
}

/*
 * Each demangler reads names that the other cannot: LLVM's those with concepts from clang 18 on,
 * and GNU's some expressions from gcc. GNU's comes first, because valgrind, perf and gdb spell
 * names as it does.
 */
static char *demangle(const char *symbol)
{
    char *name = cplus_demangle(symbol, DMGL_PARAMS | DMGL_ANSI);
    return name || strlen(symbol) > LONGEST_SYMBOL_FOR_LLVM
               ? name
               : llvm_demangle(symbol, NULL, NULL, NULL);
}

/* What follows a dot or an @ is the compiler's or the linker's. But gcc also puts dots in the names
 * of types that it makes up, so the first dot is not always the end. */
static char *read_symbol(char *symbol)
{
    enum { MOST_DOTS = 8 };
    size_t first_end = symbol[0] ? 1 + strcspn(symbol + 1, ".@") : 0;
    size_t end = first_end;
    for (int dots = 0; begins_with(symbol, "_Z") && dots < MOST_DOTS; dots++) {
        char next = symbol[end];
        symbol[end] = '\0';
        char *name = demangle(symbol);
        symbol[end] = next;
        if (name)
            return name;
        if (next != '.')
            break;
        end += 1 + strcspn(symbol + end + 1, ".@");
    }
    /* Clang has one for each variable, and only numbers them. */
    return begins_with(symbol, "__cxx_global_") ? strdup(symbol) : strndup(symbol, first_end);
}

static char *with_role(char *name, const char *role)
{
    char *joined = NULL;
    if (!name || !role[0])
        return name;
    if (asprintf(&joined, "%s%s", name, role) < 0)
        joined = NULL;
    free(name);
    return joined;
}

char *symbol_full_name(const char *symbol)
{
    if (strchr(symbol, '('))
        return strdup(symbol);
    struct name_parts parts = split_at_mark(symbol);
    if (parts.role[0])
        narrow_to_coroutine(&parts);
    char *own = strndup(parts.signature, parts.length);
    char *name = own ? read_symbol(own) : NULL;
    free(own);
    return with_role(name, parts.role);
}

/* Clang numbers lambdas and unnamed classes alike. Only a member's name tells which it is. */
static bool may_be_lambda(const char *after_number)
{
    return !begins_with(after_number, "::") || begins_with(after_number, "::operator()") ||
           begins_with(after_number, "::__invoke") || strchr("~$", after_number[2]);
}

/* Clang's "$_0::operator()" becomes "{lambda#1}::operator()". It takes the name over. */
static char *name_lambdas(char *name)
{
    char *text = NULL;
    size_t size;
    if (!name || !strstr(name, "$_"))
        return name;
    FILE *to = open_memstream(&text, &size);
    for (char *at = name, *after; to && *at; at = after) {
        after = at + 1;
        unsigned long index = begins_with(at, "$_") && isdigit((unsigned char)at[2])
                                  ? strtoul(at + 2, &after, 10)
                                  : 0;
        if (after > at + 1 && may_be_lambda(after))
            fprintf(to, "{lambda#%lu}", index + 1);
        else
            fwrite(at, 1, (size_t)(after - at), to);
    }
    free(name);
    if (to && fclose(to) == 0)
        return text;
    free(text);
    return NULL;
}

char *symbol_short_name(const char *full_name)
{
    const struct wording *made = find_prefix(full_name, made_functions, COUNT_OF(made_functions));
    const char *rest = made ? full_name + strlen(made->compilers) : NULL;
    if (made && (rest[-1] == '_' || *rest == '\0' || *rest == '.'))
        return strdup(made->ours);
    struct name_parts parts = split_full_name(full_name);
    return with_role(name_lambdas(shorten_signature(parts.signature, parts.length)), parts.role);
}

char *symbol_zone_name(const char *symbol, const char *full_name)
{
    /* It calls the plain destructor, which would look like recursion. */
    bool is_deleting = strstr(full_name, "::~") && strstr(symbol, "D0Ev");
    return with_role(symbol_short_name(full_name), is_deleting ? DELETING_ROLE : "");
}

bool symbol_matches(const char *symbol, const char *glob)
{
    char *full_name = symbol_full_name(symbol);
    if (!full_name)
        return false;
    struct name_parts parts = split_full_name(full_name);
    char *names[] = {full_name, symbol_zone_name(symbol, full_name),
                     strndup(parts.signature, parts.length),
                     shorten_signature(parts.signature, parts.length)};
    bool matches = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        matches |= names[i] && (strcmp(glob, names[i]) == 0 || fnmatch(glob, names[i], 0) == 0);
        free(names[i]);
    }
    return matches;
}
