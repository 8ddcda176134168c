/*
 * What the headers under lapse-tracy/ need of the library beyond lapse.h. A program does not call
 * these itself.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_TRACY_H
#define LAPSE_TRACY_H

#include "lapse.h"

#if LAPSE_ENABLED

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A site for lapse_enter, from a place that the program describes at run time. The texts are
 * copied. `flags` is LAPSE_SITE_FUNCTION_ if the name is a function's, and otherwise 0.
 */
LAPSE_API lapse_site *lapse_tracy_site(const char *name, size_t name_length, unsigned flags,
                                       const char *file, size_t file_length, uint32_t line);

/* Ends a pause in that set of frames. The time since its last frame belongs to no frame. */
LAPSE_API void lapse_tracy_start_frame(const char *name);

/* Switches to the fiber whose name has this address and this text. NULL leaves it. */
LAPSE_API void lapse_tracy_enter_fiber(const char *name);

/* It starts the profile, so that `lapse ctl` can reach a program that waits for this. */
LAPSE_API int lapse_tracy_is_recording(void);

LAPSE_API int64_t lapse_tracy_now_ns(void);

#ifdef __cplusplus
}
#endif

#endif /* LAPSE_ENABLED */
#endif /* LAPSE_TRACY_H */
