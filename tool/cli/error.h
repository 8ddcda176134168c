/* What went wrong, in words for the user. Functions fill it in; only main prints it. */
#ifndef LAPSE_CLI_ERROR_H
#define LAPSE_CLI_ERROR_H

#include "os/compiler.h"

enum { STATUS_SUCCESS = 0, STATUS_FAILED_GATE = 1, STATUS_BAD_INPUT = 2 };

struct error {
    char cause[1024];
    char advice[512];
};

/* Both always return false, so that a caller can return them. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool advise(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_for_memory(struct error *error);
void error_print(const struct error *error);

#endif
