/* What the assembly knows of the C structures. C checks each figure. */
#ifndef LAPSE_ARCH_X86_64_OFFSETS_H
#define LAPSE_ARCH_X86_64_OFFSETS_H

#define HOOKS_TLS_OFFSET 0
#define HOOKS_XSAVE_SIZE 12
#define HOOK_PUSHES 3 /* between a hook's return address and its call of hot.c */

#define RECORDER_HOT_WHILE 0
#define RECORDER_BUSY_AT 8
#define RECORDER_UNFORKED 16
#define RECORDER_BASE 24
#define RECORDER_THREAD 32
#define RECORDER_LAG_TICKS 40
#define RECORDER_RATE_DUE 48
#define RECORDER_HOT_CLOCK 56

#define CLOCK_IS_OFF 1
#define CLOCK_IS_TICK 2
#define CLOCK_IS_COUNTER 3

#define THREAD_LAST_TICKS 0
#define THREAD_TOP 32
#define THREAD_TABLE 352
#define THREAD_TABLE_MASK 360
#define THREAD_STACK_LAST 344

#define ZONE_START_TICKS 0
#define ZONE_STEP 8
#define ZONE_FLAGS 12
#define ZONE_ADDRESS 16
#define ZONE_SIZE 32
#define FLAG_OF_BEGUN 2
#define FLAG_OF_BLOCK 256

#define STEP_SELF_TICKS 8
#define STEP_CALLS 16
#define STEP_FLAGS 40
#define STEP_NODE 44
#define NAME_KEY 80

#define RETURN_STUB_BITS 13
#define RETURN_STUB_SIZE 16

#ifndef __ASSEMBLER__
#include "record/hot_path.h"

#define CHECK_FIGURE(figure, value) __extension__ _Static_assert((figure) == (value), #figure)
#define CHECK_OFFSET(figure, type, field) CHECK_FIGURE(figure, offsetof(struct type, field))
CHECK_OFFSET(RECORDER_HOT_WHILE, recorder, hot_while);
CHECK_OFFSET(RECORDER_BUSY_AT, recorder, busy_at);
CHECK_OFFSET(RECORDER_UNFORKED, recorder, unforked);
CHECK_OFFSET(RECORDER_BASE, recorder, base);
CHECK_OFFSET(RECORDER_THREAD, recorder, thread);
CHECK_OFFSET(RECORDER_LAG_TICKS, recorder, lag_ticks);
CHECK_OFFSET(RECORDER_RATE_DUE, recorder, rate_due_ticks);
CHECK_OFFSET(RECORDER_HOT_CLOCK, recorder, hot_clock);
CHECK_OFFSET(RECORDER_HOT_CLOCK + 1, recorder, keeps_calls);
CHECK_FIGURE(CLOCK_IS_OFF, HOT_CLOCK_OFF);
CHECK_FIGURE(CLOCK_IS_TICK, HOT_CLOCK_TICK);
CHECK_FIGURE(CLOCK_IS_COUNTER, HOT_CLOCK_COUNTER);
CHECK_OFFSET(THREAD_LAST_TICKS, thread_record, shared.last_ticks);
CHECK_OFFSET(THREAD_TOP, thread_record, shared.top);
CHECK_OFFSET(THREAD_TABLE, thread_record, table);
CHECK_OFFSET(THREAD_TABLE_MASK, thread_record, table_mask);
CHECK_OFFSET(THREAD_STACK_LAST, thread_record, stack_last);
CHECK_OFFSET(ZONE_START_TICKS, region_open_zone, start_ticks);
CHECK_OFFSET(ZONE_STEP, region_open_zone, step_and_flags);
CHECK_OFFSET(ZONE_ADDRESS, region_open_zone, address);
CHECK_FIGURE(ZONE_SIZE, sizeof(struct region_open_zone));
CHECK_FIGURE(FLAG_OF_BEGUN, OPEN_BEGUN);
CHECK_FIGURE(FLAG_OF_BLOCK, OPEN_BLOCK);
CHECK_OFFSET(STEP_SELF_TICKS, region_step, self_ticks);
CHECK_OFFSET(STEP_CALLS, region_step, calls);
CHECK_OFFSET(STEP_FLAGS, region_step, flags);
CHECK_OFFSET(STEP_NODE, region_step, node);
CHECK_OFFSET(NAME_KEY, name, key);
#endif

#endif
