/* Reads a trace file as a SOURCE. */
#ifndef LAPSE_SOURCE_TRACED_H
#define LAPSE_SOURCE_TRACED_H

#include "source/importers.h"

bool traced_is_at(const struct plain_file *input);
/* Tells on stderr of what the trace lacks. It closes the input, or gives it to the options' trace.
 */
bool traced_read(const struct plain_file *input, const struct source_options *options,
                 struct profile *profile, struct error *error);
/* For the run that has just written it: tells what it lacks, and adds its slow calls. */
bool traced_review(const char *path, struct profile *profile, struct error *error);

#endif
