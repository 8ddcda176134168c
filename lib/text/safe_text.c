#include "text/safe_text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Returns the character's length, or 0 if it is not UTF-8. libc's decoder follows the host's
 * locale. */
static size_t decode_utf8(const unsigned char *bytes, size_t available, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = bytes[0] < 0x80   ? 1
                    : bytes[0] < 0xc0 ? 0
                    : bytes[0] < 0xe0 ? 2
                    : bytes[0] < 0xf0 ? 3
                    : bytes[0] < 0xf8 ? 4
                                      : 0;
    if (length == 0 || length > available)
        return 0;
    *character = length == 1 ? bytes[0] : bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (bytes[i] & 0x3fu);
    }
    bool is_surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character < smallest[length] || *character > 0x10ffff || is_surrogate ? 0 : length;
}

static bool acts_as_control(uint32_t character)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0x0000, 0x001f}, {0x007f, 0x009f}, /* the controls themselves */
        {0x2028, 0x2029},                   /* line and paragraph separators */
        {0x061c, 0x061c}, {0x200e, 0x200f}, /* marks of the direction of writing */
        {0x202a, 0x202e}, {0x2066, 0x2069}, /* changes of that direction */
        {0xfeff, 0xfeff},                   /* the byte order mark, which readers strip */
        {0xfdd0, 0xfdef},                   /* noncharacters, which HTML forbids */
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (character >= ranges[i].first && character <= ranges[i].last)
            return true;
    /* So are the last two of each plane. One U+FFFE or U+FFFF makes an SVG file unreadable. */
    return (character & 0xfffe) == 0xfffe;
}

static bool character_may_stay(uint32_t character, enum text_policy policy)
{
    if (!acts_as_control(character))
        return true;
    if (policy == KEEP_LINE_BREAKS)
        return character == '\n' || character == '\t';
    return policy == KEEP_ALL_CONTROLS && character != 0;
}

enum { LONGEST_ESCAPE = 4 };

void safe_text_into(char *buffer, size_t size, struct text text, enum text_policy policy)
{
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    char *out = buffer;
    for (size_t at = 0; at < text.length && out + LONGEST_ESCAPE < buffer + size;) {
        if (bytes[at] >= ' ' && bytes[at] <= '~') {
            *out++ = (char)bytes[at++];
            continue;
        }
        uint32_t character = 0;
        size_t length = decode_utf8(bytes + at, text.length - at, &character);
        if (length > 0 && character_may_stay(character, policy)) {
            memcpy(out, bytes + at, length);
            out += length;
            at += length;
            continue;
        }
        unsigned char byte = bytes[at++];
        *out++ = '\\';
        if (byte == '\n' || byte == '\t' || byte == '\r')
            *out++ = (char)(byte == '\n' ? 'n' : byte == '\t' ? 't' : 'r');
        else
            out += snprintf(out, sizeof "xff", "x%02x", byte);
    }
    *out = '\0';
}

char *safe_text(struct text text, enum text_policy policy)
{
    size_t size = text.length * LONGEST_ESCAPE + 1;
    char *result = malloc(size);
    if (result)
        safe_text_into(result, size, text, policy);
    return result;
}

void safe_text_print(FILE *to, struct text text)
{
    char *safe = safe_text(text, KEEP_NO_CONTROLS);
    fputs(safe ? safe : "?", to);
    free(safe);
}

void safe_text_command_into(char *buffer, size_t size, struct text command)
{
    enum { LONGEST_SHOWN = 100 };
    char joined[LONGEST_SHOWN + sizeof "…"];
    size_t length = command.length - (command.length > 0);
    size_t shown = (size_t)smaller_of(length, LONGEST_SHOWN);
    while (shown < length && shown > 0 && (command.bytes[shown] & 0xc0) == 0x80)
        shown--;
    for (size_t i = 0; i < shown; i++)
        joined[i] = (char)(command.bytes[i] ? command.bytes[i] : ' ');
    snprintf(joined + shown, sizeof joined - shown, "%s", shown < length ? "…" : "");
    safe_text_into(buffer, size, text_of_string(joined), KEEP_NO_CONTROLS);
}

struct text text_of_string(const char *string)
{
    return (struct text){string, strlen(string)};
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}
