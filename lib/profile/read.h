/* The one reader of regions: live, left by a dead process, or saved. It trusts nothing in them. */
#ifndef LAPSE_PROFILE_READ_H
#define LAPSE_PROFILE_READ_H

#include "profile/reading.h"

/* Adds each process in `bytes`, which must be aligned to 8. After an error, it has added none. */
INTERNAL enum read_result profile_read(struct profile *profile, const void *bytes, size_t size,
                                       const struct reading *reading);
/* Adds to `history` the frames that a live region has gained, or empties it after a clear. */
INTERNAL enum read_result profile_read_new_frames(struct history *history, const void *bytes,
                                                  size_t size);
/* Checks only the first header. */
INTERNAL enum read_result profile_check_header(const void *bytes, size_t size);

#endif
