/* Unpacks debug info that is compressed with zstd, which not every libelf can read. */
#ifndef LAPSE_SYMBOLS_ZSTD_SECTIONS_H
#define LAPSE_SYMBOLS_ZSTD_SECTIONS_H

#include "cli/error.h"

#include <libelf.h>

bool zstd_sections_are_unreadable(Elf *elf);
/* Returns the descriptor of an unpacked copy, or -1. If one was needed, `loss` then says so. */
int zstd_sections_unpack(int descriptor, const char *path, struct error *loss);

#endif
