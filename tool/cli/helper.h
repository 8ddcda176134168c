/* Runs another program that does part of a command's work. */
#ifndef LAPSE_CLI_HELPER_H
#define LAPSE_CLI_HELPER_H

#include "cli/error.h"

#include <stdio.h>

/* The streams are files, which are rewound before and after. `package` is Debian's name for it. */
bool helper_run(const char *const *command, const char *package, FILE *input, FILE *output,
                struct error *error);

#endif
