/* Changes the code of this process. None of that code may be running. */
#ifndef LAPSE_COUNT_CODE_H
#define LAPSE_COUNT_CODE_H

#include "count/plan.h"

enum { OPCODE_CALL = 0xe8, OPCODE_JUMP = 0xe9, OPCODE_NOP = 0x90 };

/* Applies all of it, or returns false and changes nothing. It fills in `applied->stubs`. */
bool code_apply(struct applied_plan *applied, uint32_t first_counter);
/* After the binary has been unloaded, or if it was never changed. */
void code_release(struct applied_plan applied);
/* Writes a call or a jump over `size` bytes. Returns false if it cannot. */
bool code_divert(uint8_t *code, size_t size, uint8_t opcode, void (*target)(void));

#endif
