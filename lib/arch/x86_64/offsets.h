/* What the assembly knows of the C structures. C checks each figure. */
#ifndef LAPSE_ARCH_X86_64_OFFSETS_H
#define LAPSE_ARCH_X86_64_OFFSETS_H

#define HOOKS_TLS_OFFSET 0
#define HOOKS_KEY_BIAS 8
#define HOOKS_XSAVE_SIZE 12

#define RECORDER_PASS 0
#define RECORDER_UNFORKED 8
#define RECORDER_BASE 16
#define RECORDER_THREAD 24
#define RECORDER_TABLE 32
#define RECORDER_TABLE_MASK 40
#define RECORDER_STACK_LAST 44
#define RECORDER_LAG_TICKS 48
#define RECORDER_NEXT_SAMPLE 56
#define RECORDER_JUMP_TARGET 64
#define RECORDER_JUMP_RETURN 72

#define NAME_KEY 80

#define THREAD_TOP 32

#define ZONE_STEP 8
#define ZONE_FLAGS 12
#define ZONE_ADDRESS 16
#define ZONE_SIZE 24

#define STEP_SELF_TICKS 8
#define STEP_CALLS 16
#define STEP_TALLY 32
#define STEP_FLAGS 40
#define STEP_NODE 44
#define STEP_CHAIN 48

#define TALLY_MAX_REENTRIES 40
#define TALLY_REENTRIES 56

#define FLAGS_OF_CALL 68
#define FLAG_OF_REENTRY 1
#define FLAG_OF_JUMP 128
#define FLAG_OF_JUMPER 512
#define FLAG_OF_ECHO 4
#define FLAG_OF_BEGUN 2
#define FLAG_OF_UNSTAMPED 4
#define FLAG_OF_BLOCK 256
#define LONGEST_WAY_TO_HOOK 12

#ifndef __ASSEMBLER__
#include "record/names.h"
#include "record/recorder.h"

#define CHECK_FIGURE(figure, value) __extension__ _Static_assert((figure) == (value), #figure)
#define CHECK_OFFSET(figure, type, field) CHECK_FIGURE(figure, offsetof(struct type, field))
CHECK_OFFSET(RECORDER_PASS, recorder, pass);
CHECK_OFFSET(RECORDER_UNFORKED, recorder, unforked);
CHECK_OFFSET(RECORDER_BASE, recorder, base);
CHECK_OFFSET(RECORDER_THREAD, recorder, thread);
CHECK_OFFSET(RECORDER_TABLE, recorder, table);
CHECK_OFFSET(RECORDER_TABLE_MASK, recorder, table_mask);
CHECK_OFFSET(RECORDER_STACK_LAST, recorder, stack_last);
CHECK_OFFSET(RECORDER_JUMP_TARGET, recorder, jump_target);
CHECK_OFFSET(RECORDER_JUMP_RETURN, recorder, jump_return);
CHECK_OFFSET(THREAD_TOP, thread_record, shared.top);
CHECK_OFFSET(ZONE_STEP, region_open_zone, step_and_flags);
CHECK_OFFSET(ZONE_ADDRESS, region_open_zone, address);
CHECK_FIGURE(ZONE_SIZE, sizeof(struct region_open_zone));
CHECK_OFFSET(STEP_CALLS, region_step, calls);
CHECK_OFFSET(STEP_TALLY, region_step, tally);
CHECK_OFFSET(STEP_FLAGS, region_step, flags);
CHECK_OFFSET(STEP_NODE, region_step, node);
CHECK_OFFSET(STEP_CHAIN, region_step, chain);
CHECK_OFFSET(TALLY_MAX_REENTRIES, region_tally, max_reentries);
CHECK_OFFSET(TALLY_REENTRIES, region_tally, reentries);
CHECK_FIGURE(FLAGS_OF_CALL, OPEN_FUNCTION | OPEN_UNSTAMPED);
CHECK_FIGURE(FLAG_OF_REENTRY, OPEN_REENTRY);
CHECK_FIGURE(FLAG_OF_JUMP, OPEN_JUMPED_TO);
CHECK_FIGURE(FLAG_OF_JUMPER, OPEN_HAS_JUMPED);
CHECK_FIGURE(FLAG_OF_ECHO, STEP_ECHO);
CHECK_OFFSET(RECORDER_LAG_TICKS, recorder, lag_ticks);
CHECK_OFFSET(RECORDER_NEXT_SAMPLE, recorder, next_sample_ticks);
CHECK_OFFSET(NAME_KEY, name, key);
CHECK_OFFSET(STEP_SELF_TICKS, region_step, self_ticks);
CHECK_FIGURE(FLAG_OF_BEGUN, OPEN_BEGUN);
CHECK_FIGURE(FLAG_OF_UNSTAMPED, OPEN_UNSTAMPED);
CHECK_FIGURE(FLAG_OF_BLOCK, OPEN_BLOCK);
#endif

#endif
