#include "cli/error.h"

#include "text/safe_text.h"

#include <stdarg.h>

bool fail(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    error->advice[0] = '\0';
    return false;
}

bool advise(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->advice, sizeof error->advice, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_for_memory(struct error *error)
{
    fail(error, "out of memory.");
    return advise(error, "Give lapse more memory, or fewer profiles at once.");
}

void error_print(const struct error *error)
{
    fputs("lapse: ", stderr);
    safe_text_print(stderr, text_of_string(error->cause));
    if (error->advice[0]) {
        fputs("\n       ", stderr);
        safe_text_print(stderr, text_of_string(error->advice));
    }
    fputc('\n', stderr);
}
