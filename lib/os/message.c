/* Words the library's own messages, the same on every system. */
#include "os/os.h"

#include <stdarg.h>
#include <string.h>

enum { MESSAGE_SIZE = 768 };
enum withheld_state { NONE_WITHHELD, WITHHOLDING, WITHHELD };

static char withheld_text[MESSAGE_SIZE];
static uint32_t withheld_state;

static void withhold_message(const char *text, size_t length)
{
    uint32_t expected = NONE_WITHHELD;
    if (!compare_and_swap(&withheld_state, &expected, WITHHOLDING))
        return;
    memcpy(withheld_text, text, length);
    withheld_text[length] = '\0';
    store_release(&withheld_state, WITHHELD);
}

void os_take_withheld_message(void (*take)(const char *text, void *context), void *context)
{
    uint32_t expected = WITHHELD;
    if (!compare_and_swap(&withheld_state, &expected, WITHHOLDING))
        return;
    take(withheld_text, context);
    store_release(&withheld_state, NONE_WITHHELD);
}

void os_message(const char *format, ...)
{
    static const char prefix[] = "lapse: ";
    char line[MESSAGE_SIZE];
    va_list arguments;
    memcpy(line, prefix, sizeof prefix);
    va_start(arguments, format);
    vsnprintf(line + strlen(prefix), sizeof line - sizeof prefix, format, arguments);
    va_end(arguments);
    size_t length = 0;
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == 0x7f)
            line[length] = '?';
    line[length] = '\n';
    if (os_stream_is_replaced(stderr))
        withhold_message(line + strlen(prefix), length - strlen(prefix));
    else
        os_print_line(line, length + 1);
}
