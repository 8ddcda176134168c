/* What the assembly knows of the C structures. hooks.h checks each figure. */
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

#define THREAD_TOP 32

#define ZONE_STEP 8
#define ZONE_FLAGS 12
#define ZONE_ADDRESS 16
#define ZONE_SIZE 24

#define STEP_CALLS 16
#define STEP_TALLY 32
#define STEP_FLAGS 40
#define STEP_NODE 44
#define STEP_CHAIN 48

#define TALLY_MAX_REENTRIES 40
#define TALLY_REENTRIES 56

#define FLAGS_OF_CALL 68
#define FLAGS_OF_REENTRY 69
#define FLAG_OF_ECHO 4

#endif
