/*
 * Makes a file of a library that exists only in a process's memory any more. It has the exported
 * symbols and the call-frame information, because those are loaded.
 */
#ifndef LAPSE_SYMBOLS_MEMORY_IMAGE_H
#define LAPSE_SYMBOLS_MEMORY_IMAGE_H

#include <stdint.h>

/* The ELF header is at `start`. Returns a descriptor, or -1. */
int memory_image_copy(uint32_t pid, uint64_t start);

#endif
