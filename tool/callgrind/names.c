#include "callgrind/names.h"

#include "symbols/demangle.h"

#include <stdlib.h>

#define UNKNOWN_NAME "???"

/* The first quote that does not begin one of Rust's lifetimes, as in <&'a T as Debug>::fmt. */
static const char *find_context(struct text text)
{
    int depth = 0;
    for (const char *at = text.bytes; at != text.bytes + text.length; at++) {
        if (*at == '\'' && (depth <= 0 || !strchr("&< ", at[-1]) ||
                            (at + 1 != text.bytes + text.length && is_digit(at[1]))))
            return at;
        depth += (*at == '<') - (*at == '>' && at != text.bytes && at[-1] != '-');
    }
    return NULL;
}

/* Callgrind writes f'2 for a call inside another of f, and may add callers: f'2'g'main. Other
 * writers' names can hold quotes of their own. */
static struct text without_context(const struct parser *parser, struct text text, bool *is_reentry)
{
    const char *quote =
        parser->is_by_callgrind ? find_context(text) : memrchr(text.bytes, '\'', text.length);
    if (!quote || quote == text.bytes)
        return text;
    struct scanner context = {quote + 1, text.bytes + text.length};
    uint64_t level;
    bool has_level =
        scan_digits(&context, &level) && (scan_is_done(&context) || *context.at == '\'');
    *is_reentry = has_level && level > 1;
    return has_level || parser->is_by_callgrind
               ? (struct text){text.bytes, (size_t)(quote - text.bytes)}
               : text;
}

/* In other languages' names, such as Python's <method 'read'>, the brackets are what matters. */
static bool may_be_cpp(const struct parser *parser, const char *name)
{
    return name[0] != '<' && (parser->is_by_callgrind || strstr(name, "::"));
}

/* Cut as a saved profile would cut it. Each row repeats a name that the file gives only once. */
static uint32_t add_name_text(struct profile *profile, struct text text)
{
    return profile_add_text(profile, text.bytes, (size_t)smaller_of(text.length, REGION_TEXT_MAX));
}

static bool name_function(struct parser *parser, struct text text, struct name *name)
{
    if (parser->is_by_lapse) {
        name->is_root = text_equals(text, "(root)");
        name->text = add_name_text(parser->profile, text);
        return name->text != NO_INDEX;
    }
    text = without_context(parser, text, &name->is_reentry);
    size_t length = symbol_length_without_clone(text.bytes, text.length);
    struct text suffix = {text.bytes + length, text.length - length};
    name->clone = (uint32_t)hash_bytes(0, suffix.bytes, suffix.length);
    name->is_piece = memmem(suffix.bytes, suffix.length, ".cold", strlen(".cold")) ||
                     memmem(suffix.bytes, suffix.length, ".part", strlen(".part"));
    uint32_t full = add_name_text(parser->profile, (struct text){text.bytes, length});
    name->text = full;
    if (full == NO_INDEX || !may_be_cpp(parser, parser->profile->texts.at[full].bytes))
        return full != NO_INDEX;
    char *brief = symbol_short_name(parser->profile->texts.at[full].bytes);
    if (!brief)
        return false;
    name->text = brief[0] ? profile_add_text(parser->profile, brief, strlen(brief)) : full;
    name->long_text = name->text == full ? NO_INDEX : full;
    free(brief);
    return name->text != NO_INDEX;
}

/* Returns false if memory runs out. */
static bool make_name(struct parser *parser, enum name_kind kind, struct text text,
                      struct name *name)
{
    struct profile *profile = parser->profile;
    *name = NO_NAME;
    if (kind == NAME_FUNCTION)
        return name_function(parser, text.length ? text : text_of_string(UNKNOWN_NAME), name);
    if (text.length == 0 || text_equals(text, UNKNOWN_NAME))
        return true;
    name->text = add_name_text(profile, text);
    if (name->text == NO_INDEX || kind == NAME_FILE)
        return name->text != NO_INDEX;
    /* A module is a path, NUL and a build id, which the file does not give. */
    struct text path = profile->texts.at[name->text];
    name->long_text = profile_add_text(profile, path.bytes, path.length + 1);
    return name->long_text != NO_INDEX;
}

static bool remember_name(struct parser *parser, enum name_kind kind, uint64_t id, struct name name)
{
    uint32_t *index = index_map_slot(&parser->names_by_id[kind], id);
    if (!index || !ARRAY_APPEND(parser->names, name))
        return false;
    *index = parser->names.count - 1;
    return true;
}

/* With --compress-mangled=yes, callgrind writes f'2'g as (7)'2'(9), where 7 is the id of f. */
static bool find_name_in_context(struct parser *parser, struct text text, struct name *name)
{
    struct scanner context = {text.bytes, text.bytes + text.length};
    uint64_t id = 0;
    uint64_t level = 0;
    if (!scan_literal(&context, "(") || !scan_digits(&context, &id) ||
        !scan_literal(&context, ")") || !(scan_is_done(&context) || scan_literal(&context, "'")))
        return false;
    uint32_t index = index_map_get(&parser->names_by_id[NAME_FUNCTION], id);
    if (index == NO_INDEX)
        return false;
    *name = parser->names.at[index];
    name->is_reentry = scan_digits(&context, &level) && level > 1;
    return true;
}

bool parse_name(struct parser *parser, enum name_kind kind, struct scanner value, struct name *name)
{
    uint64_t id = 0;
    bool has_id = scan_rest(&value).length > 1 && value.at[0] == '(' && is_digit(value.at[1]);
    if (has_id &&
        !(scan_literal(&value, "(") && scan_digits(&value, &id) && scan_literal(&value, ")")))
        return parser_refuse(parser, "a name's id must be a number in parentheses");
    scan_blanks(&value);
    struct text text = scan_rest(&value);
    if (has_id && text.length == 0) {
        uint32_t index = index_map_get(&parser->names_by_id[kind], id);
        /* Early versions of callgrind leave some objects without a name. */
        if (index == NO_INDEX && kind != NAME_OBJECT)
            return parser_refuse(parser, "no earlier line gives this id a name");
        *name = index == NO_INDEX ? NO_NAME : parser->names.at[index];
        return true;
    }
    if (memchr(text.bytes, '\0', text.length))
        return parser_refuse(parser, "the name holds a NUL byte");
    bool is_known = has_id && kind == NAME_FUNCTION && parser->is_by_callgrind &&
                    find_name_in_context(parser, text, name);
    return ((is_known || make_name(parser, kind, text, name)) &&
            (!has_id || remember_name(parser, kind, id, *name))) ||
           fail_for_memory(parser->error);
}
