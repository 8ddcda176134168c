/* Closes a frame for all threads, by noting what each step has gained since the frame before. */
#ifndef LAPSE_RECORD_FRAMES_FRAMES_H
#define LAPSE_RECORD_FRAMES_FRAMES_H

#include "record/state/recorder.h"

/* What has ended. A pause between frames belongs to none of them. */
enum stretch { STRETCH_FRAME, STRETCH_PAUSE };

/*
 * The history must be locked. `name` is NULL for LAPSE_FRAME, and `now` is the thread's time.
 * Returns false without room.
 */
INTERNAL bool frames_close(struct recorder *recorder, const char *name, enum stretch stretch,
                           uint64_t now);

#endif
