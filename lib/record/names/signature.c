#include "record/names/signature.h"

#include <string.h>

static bool is_identifier_byte(char byte)
{
    return byte == '_' || byte == '$' || (unsigned char)byte >= 0x80 ||
           (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static bool begins_with(const char *text, const char *end, const char *prefix)
{
    return (size_t)(end - text) >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

/* Returns what follows the bracket that closes the one at `at`. */
static const char *skip_brackets(const char *at, const char *end)
{
    int rounds = 0;
    int angles = 0;
    do {
        if (*at == '(' || *at == '{' || *at == '[')
            rounds++;
        else if (*at == ')' || *at == '}' || *at == ']')
            rounds--;
        else if (rounds == 0 && (*at == '<' || *at == '>'))
            angles += *at == '<' ? 1 : -1;
    } while (++at < end && (rounds > 0 || angles > 0));
    return at;
}

/* An operator's symbol or type may hold any bracket. Returns the start of its parameters. */
static const char *skip_operator(const char *at, const char *end)
{
    at += strlen("operator");
    if (begins_with(at, end, "()"))
        at += 2;
    bool names_type = at < end && *at == ' ';
    while (at < end && *at != '(')
        at = names_type && *at == '<' ? skip_brackets(at, end) : at + 1;
    return at;
}

/* A local class or a lambda follows its function: "f(int) const::Local::g". */
static const char *find_inner_scope(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '&' || is_identifier_byte(*at)))
        at++;
    return begins_with(at, end, "::") ? at : NULL;
}

/* Returns what follows the word at `at`, with any brackets that belong to it; NULL if none is
 * there. */
static const char *skip_word(const char *at, const char *end)
{
    size_t length = 0;
    while (at + length < end && is_identifier_byte(at[length]))
        length++;
    if (length == strlen("operator") && begins_with(at, end, "operator"))
        return skip_operator(at, end);
    if (length != strlen("decltype") || !begins_with(at, end, "decltype"))
        return length ? at + length : NULL;
    at += length + begins_with(at + length, end, " ");
    return begins_with(at, end, "(") ? skip_brackets(at, end) : at;
}

void signature_shorten(const char **text, size_t *length)
{
    const char *end = *text + *length;
    const char *start = *text;
    const char *at = start;
    if (*length > strlen(" mutable") && begins_with(end - strlen(" mutable"), end, " mutable"))
        end -= strlen(" mutable");
    while (at < end && !begins_with(at, end, " [")) {
        const char *after_word = skip_word(at, end);
        if (after_word) {
            at = after_word;
        } else if (begins_with(at, end, "(*") || begins_with(at, end, "(&")) {
            start = ++at; /* it returns a pointer to a function, and its name is inside */
        } else if (*at == '(') {
            const char *after = skip_brackets(at, end);
            const char *inner = find_inner_scope(after, end);
            if (!inner && at > start && at[-1] != ':')
                break;
            at = inner ? inner : after;
        } else if (*at == '<' || *at == '{') {
            at = skip_brackets(at, end);
        } else {
            start = *at == ' ' || *at == '*' || *at == '&' ? at + 1 : start;
            at++;
        }
    }
    if (at > start) {
        *text = start;
        *length = (size_t)(at - start);
    }
}
