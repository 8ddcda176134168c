/* Saves a command's result where the user asked for it, whole or not at all. */
#ifndef LAPSE_CLI_OUTPUT_H
#define LAPSE_CLI_OUTPUT_H

#include "cli/error.h"
#include "os/posix/saving.h"
#include "profile/profile.h"

bool output_is_standard(const char *path);
/*
 * Fails now for what would fail after a long run. Call it before reading any input, which can then
 * be told from the output. "-" is standard output, here and in every function that saves.
 */
bool output_check(const char *path, struct error *error);
bool output_refuse_planted(const char *path, struct error *error);
bool output_save(const struct profile *profile, const char *path, struct error *error);
/* A temporary file to write to and then save a copy of, or NULL. */
FILE *output_open_draft(struct error *error);
bool output_refuse_draft(int cause, struct error *error);
bool output_save_copy(FILE *file, const char *path, struct error *error);
bool output_save_content(struct posix_content content, const char *path, struct error *error);

bool output_wants_colour(FILE *to);

#endif
