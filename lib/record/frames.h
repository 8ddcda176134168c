/* Closes a frame for all threads, by noting what each step has gained since the frame before. */
#ifndef LAPSE_RECORD_FRAMES_H
#define LAPSE_RECORD_FRAMES_H

#include "os/compiler.h"

INTERNAL void frames_close(uintptr_t stack_pointer);

#endif
