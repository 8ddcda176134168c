/* What the fuzz targets do with a profile that was accepted. */
#ifndef LAPSE_FUZZ_EXERCISE_H
#define LAPSE_FUZZ_EXERCISE_H

#include "cli/error.h"
#include "profile/profile.h"

#define REQUIRE(fact) ((fact) ? (void)0 : report_broken_fact(#fact, __FILE__, __LINE__))

void report_broken_fact(const char *fact, const char *file, int line) __attribute__((noreturn));

/* Draws each view in each format, the exports and the call graph; then saves it and reads it again.
 */
void exercise_profile(const struct profile *profile, const uint8_t *input, size_t size);
/* Does that if an importer accepted its input, and otherwise checks its error. Frees the profile.
 */
void exercise_import(bool is_accepted, struct profile *profile, const struct error *error,
                     const uint8_t *input, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
