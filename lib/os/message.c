/* Words the library's own messages, the same on every system. */
#include "os/os.h"

#include <stdarg.h>
#include <string.h>

void os_message(const char *format, ...)
{
    static const char prefix[] = "lapse: ";
    char line[768];
    va_list arguments;
    memcpy(line, prefix, sizeof prefix);
    va_start(arguments, format);
    vsnprintf(line + strlen(prefix), sizeof line - sizeof prefix, format, arguments);
    va_end(arguments);
    size_t length = 0;
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == 0x7f)
            line[length] = '?';
    line[length++] = '\n';
    if (!os_error_stream_is_replaced())
        os_print_line(line, length);
}
