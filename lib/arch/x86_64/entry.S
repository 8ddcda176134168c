/*
 * The first tier of the hooks: a known step within one tick of the `tick` clock, and tail calls
 * between hooked functions. It does what fast_functions.h does in those cases, and leaves the rest to quick.c.
 */
#include "arch/x86_64/macros.inc"

/* Loads r10 from the recorder in r11, and compares the recorder's pass with it. */
.macro look_at_watched_word
    mov RECORDER_UNFORKED(%r11), %r10
    add (%r10), %r10
    mov (%r10), %r10
    cmp %r10, RECORDER_PASS(%r11)
.endm

/*
 * Begins a hook: saves its registers, and leaves the recorder in r11 and the watched word in r10.
 * The look comes before most of the saving, so that a tick during that counts as the hook's.
 * `otherwise` has only a 0 in r10.
 */
.macro save_and_look for_scratch, otherwise, stale
    for_look_scratch save
    mov lapse_hooks+HOOKS_TLS_OFFSET(%rip), %r10
    test %r10, %r10
    jz \otherwise
    mov %fs:(%r10), %r11
    look_at_watched_word
    \for_scratch save
    jne \stale
.endm

/* These two follow `stale`, and end with `finish` if recording is off and there is nothing to do. */
.macro skip_call_if_off finish
    mov %r10, %rcx
    bts $BIT_OF_OFF, %rcx
    cmp %rcx, RECORDER_PASS(%r11)
    jne 9f
    \finish
.endm

/* The slot is in r8. Uses rcx. */
.macro skip_return_if_off finish
    mov %r10, %rcx
    bts $BIT_OF_OFF, %rcx
    cmp %rcx, RECORDER_PASS(%r11)
    jne 9f
    mov RECORDER_THREAD(%r11), %rcx
    mov THREAD_TOP(%rcx), %ecx
    add RECORDER_BASE(%r11), %rcx
    cmp %r8, ZONE_ADDRESS(%rcx)
    jbe 9f
    testl $FLAG_OF_BEGUN, ZONE_FLAGS(%rcx)
    jnz 9f
    \finish
.endm

/* The slot is in r8. */
.macro mark_busy scratch
    mov %r8, \scratch
    not \scratch
    mov \scratch, RECORDER_PASS(%r11)
.endm

.macro release
    mov %r10, RECORDER_PASS(%r11)
.endm

/* The slot is in r8. Uses rax, rcx, rdx and r9, and ends with `finish`, or released at its own end. */
.macro open_call finish
    mark_busy %rax
    mov RECORDER_THREAD(%r11), %rax
    mov RECORDER_BASE(%r11), %rdx
    mov THREAD_TOP(%rax), %ecx
    cmp RECORDER_STACK_LAST(%r11), %ecx
    je 5f
    cmp %r8, ZONE_ADDRESS(%rdx,%rcx)
    jbe 6f
0:  movl $FLAGS_OF_CALL, ZONE_SIZE+ZONE_FLAGS(%rdx,%rcx)
    testl $FLAG_OF_JUMPER|FLAG_OF_REENTRY, ZONE_FLAGS(%rdx,%rcx)
    jnz 11f
    mov ZONE_STEP(%rdx,%rcx), %eax      /* which is its own node, so that need not be loaded */
10: mov %r8, ZONE_SIZE+ZONE_ADDRESS(%rdx,%rcx)
    mov (%rsp), %r8d
    add lapse_hooks+HOOKS_KEY_BIAS(%rip), %r8d
    imul $HASH_FACTOR, %r8, %r9
    shr $HASH_SHIFT, %r9
    add %eax, %r9d
    shr $HASH_NODE_SHIFT, %r9d
    and RECORDER_TABLE_MASK(%r11), %r9d
    shl $32, %rax
    or %r8, %rax                        /* the step's identity */
    mov RECORDER_TABLE(%r11), %r8
    mov (%r8,%r9,4), %r8d
1:  cmp %rax, (%rdx,%r8)
    jne 4f
    cmpw $0, STEP_FLAGS(%rdx,%r8)
    jne 3f
2:  incq STEP_CALLS(%rdx,%r8)
    mov RECORDER_THREAD(%r11), %rax
    add $ZONE_SIZE, %ecx
    mov %r8d, ZONE_STEP(%rdx,%rcx)
    mov %ecx, THREAD_TOP(%rax)
    release
    \finish
3:  testb $FLAG_OF_ECHO, STEP_FLAGS(%rdx,%r8)
    jnz 5f
    mov STEP_TALLY(%rdx,%r8), %eax
    mov TALLY_REENTRIES(%rdx,%rax), %r9d
    cmp TALLY_MAX_REENTRIES(%rdx,%rax), %r9d
    jae 5f
    incl TALLY_REENTRIES(%rdx,%rax)
    orl $FLAG_OF_REENTRY, ZONE_SIZE+ZONE_FLAGS(%rdx,%rcx)
    jmp 2b
4:  test %r8d, %r8d
    mov STEP_CHAIN(%rdx,%r8), %r8d
    jnz 1b
    jmp 5f
6:  jne 5f                              /* the innermost call has this very slot */
    mov ZONE_FLAGS(%rdx,%rcx), %eax
    and $~FLAG_OF_JUMP, %eax
    cmp $FLAGS_OF_CALL, %eax
    je 8f
    cmp $FLAGS_OF_CALL|FLAG_OF_JUMPER, %eax
    jne 5f
    mov (%r8), %rax
    cmp %rax, RECORDER_JUMP_RETURN(%r11)
    jne 8f
    mov RECORDER_JUMP_CALLER(%r11), %rax    /* a hooked function needs no return stub */
    mov %rax, (%r8)
    mov %rax, RECORDER_JUMP_RETURN(%r11)
    movl $FLAGS_OF_CALL|FLAG_OF_JUMP, ZONE_SIZE+ZONE_FLAGS(%rdx,%rcx)
    jmp 7f
11: testl $FLAG_OF_JUMPER, ZONE_FLAGS(%rdx,%rcx)
    jnz 5f
7:  mov ZONE_STEP(%rdx,%rcx), %eax
    mov STEP_NODE(%rdx,%rax), %eax
    jmp 10b
8:  cmp %r8, ZONE_ADDRESS-ZONE_SIZE(%rdx,%rcx)
    jbe 5f
    mov RECORDER_THREAD(%r11), %rax     /* it is over, and its caller is not */
    sub $ZONE_SIZE, %ecx
    mov %ecx, THREAD_TOP(%rax)
    jmp 0b
5:  release
.endm

/* The slot is in r8, and stays there unless this ends with `finish`. Uses rcx and r9. */
.macro close_call finish
    mark_busy %rcx
    mov RECORDER_THREAD(%r11), %r9
0:  mov THREAD_TOP(%r9), %ecx
    add RECORDER_BASE(%r11), %rcx
    cmp %r8, ZONE_ADDRESS(%rcx)
    jne 3f
    cmpl $FLAGS_OF_CALL, ZONE_FLAGS(%rcx)
    jne 2f
1:  subl $ZONE_SIZE, THREAD_TOP(%r9)
    release
    \finish
2:  cmpl $FLAGS_OF_CALL|FLAG_OF_JUMPER, ZONE_FLAGS(%rcx)
    je 1b
    cmpl $FLAGS_OF_CALL|FLAG_OF_JUMP, ZONE_FLAGS(%rcx)
    je 4f
    cmpl $FLAGS_OF_CALL|FLAG_OF_JUMP|FLAG_OF_JUMPER, ZONE_FLAGS(%rcx)
    je 4f
    cmpl $FLAGS_OF_CALL|FLAG_OF_REENTRY, ZONE_FLAGS(%rcx)
    jne 5f
    mov RECORDER_BASE(%r11), %r8
    mov ZONE_STEP(%rcx), %ecx
    mov STEP_TALLY(%r8,%rcx), %ecx
    decl TALLY_REENTRIES(%r8,%rcx)
    jmp 1b
3:  cmpl $FLAGS_OF_CALL|FLAG_OF_JUMPER, ZONE_FLAGS(%rcx)
    jne 5f
4:  cmp %r8, ZONE_ADDRESS-ZONE_SIZE(%rcx)
    jne 5f
    subl $ZONE_SIZE, THREAD_TOP(%r9)    /* it ends with the call before it */
    jmp 0b
5:  release
.endm

/* The hooks keep every register, in the red zone. A function may have any calling convention. */
.macro for_look_scratch move
    \move %r11, -1
    \move %r10, -2
.endm

.macro for_return_scratch move
    \move %rcx, -3
    \move %r8, -4
    \move %r9, -5
.endm

.macro for_entry_scratch move
    for_return_scratch \move
    \move %rax, -6
    \move %rdx, -7
.endm

/* The red zone's last word, which a frame with registers leaves alone. */
#define PLACE_OF_FIRST_TICK -16

.macro restore_and_return for_scratch
    \for_scratch restore
    for_look_scratch restore
    ret
.endm

/*
 * A tick that has come since the first look came in the hook. But a CPU runs a load as soon as it
 * has the address, well before the hook's work is done. So this look finds the recorder anew, by
 * as many loads as the first, and then waits for the pass that the hook has stored last.
 */
.macro look_again_and_return for_scratch
    \for_scratch restore
    mov lapse_hooks+HOOKS_TLS_OFFSET(%rip), %r10
    mov %fs:(%r10), %r11
    mov RECORDER_PASS(%r11), %r10d
    shr $32, %r10                       /* 0, once the pass is known */
    add %r10, %r11
    look_at_watched_word
    jb lapse_tick_came_in_hook
    for_look_scratch restore
    ret
.endm

/* Passes the hook's return address, the slot and the tick in r10, and returns from the hook. */
.macro finish_in tier
    save %r10, PLACE_OF_FIRST_TICK
    for_look_scratch restore
    begin_frame_with_registers
    mov 8(%rbp), %rdi
    lea 16(%rbp), %rsi
    mov 8+8*PLACE_OF_FIRST_TICK(%rbp), %rdx
    call \tier
    end_frame_with_registers
    ret
.endm

.macro alias name, original
    .globl \name
    .hidden \name
    .type \name, @function
    .set \name, \original
.endm

/* Called before a function's first instruction. */
function __lapse_enter__
    save_and_look for_entry_scratch, 13f, 12f
    lea 8(%rsp), %r8
    open_call "look_again_and_return for_entry_scratch"
    jmp 9f
12: skip_call_if_off "restore_and_return for_entry_scratch"
9:  for_entry_scratch restore
13: finish_in lapse_quick_enter
end __lapse_enter__
alias __fentry__, __lapse_enter__

/* Called before a function's ret, or before a tail call's jump. */
function __return__
    save_and_look for_return_scratch, 13f, 12f
    lea 8(%rsp), %r8
    mov (%rsp), %rcx
    cmpb $OPCODE_RETURN, (%rcx)
    jne .Ltail_call
    close_call "look_again_and_return for_return_scratch"
    jmp 9f
12: lea 8(%rsp), %r8
    skip_return_if_off "restore_and_return for_return_scratch"

.Ltail_call:                            /* as jumps_to_hooked_function, with the code in rcx */
    cmpb $OPCODE_JUMP, (%rcx)
    jne 9f
    movslq 1(%rcx), %r9
    lea 5(%rcx,%r9), %rcx
    cmpl $ENDBR64, (%rcx)
    jne 1f
    add $4, %rcx
1:  cmpb $OPCODE_CALL, (%rcx)
    jne 9f
    movslq 1(%rcx), %r9
    lea 5(%rcx,%r9), %rcx
    lea __lapse_enter__(%rip), %r9
    cmp %r9, %rcx
    jne 9f

    mark_busy %rcx                      /* as function_note_jump, with the slot in r8 */
    mov RECORDER_THREAD(%r11), %rcx
    mov THREAD_TOP(%rcx), %ecx
    add RECORDER_BASE(%r11), %rcx
    cmp %r8, ZONE_ADDRESS(%rcx)
    jne 2f
    orl $FLAG_OF_JUMPER, ZONE_FLAGS(%rcx)
    mov (%r8), %rcx
    mov %rcx, RECORDER_JUMP_RETURN(%r11)
    mov %rcx, RECORDER_JUMP_CALLER(%r11)
    release
    look_again_and_return for_return_scratch
2:  release
9:  for_return_scratch restore
13: finish_in lapse_quick_leave_or_jump
end __return__
alias __lapse_return__, __return__

/* The end of either hook, with the recorder in r11. Its pass is the tick at the first look. */
function lapse_tick_came_in_hook, .local, 4
    mov RECORDER_PASS(%r11), %r10
    finish_in lapse_quick_finish
end lapse_tick_came_in_hook

/* The x87, SSE and AVX state, and the upper halves of zmm0 to zmm15. */
#define XSAVE_PARTS 0x47

function lapse_call_keeping_vectors
    begin_frame
    mov %rdx, %r8
    mov lapse_hooks+HOOKS_XSAVE_SIZE(%rip), %eax
    test %eax, %eax
    jz 1f
    sub %rax, %rsp
    and $-64, %rsp
    xor %edx, %edx
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, 512+8*\word(%rsp)         /* xrstor faults on stray bits in the header */
    .endr
    mov $XSAVE_PARTS, %eax
    xsave64 (%rsp)
    mov %r8, %rdx
    call lapse_general_hook
    xor %edx, %edx
    mov $XSAVE_PARTS, %eax
    xrstor64 (%rsp)
    jmp 2f
1:  sub $512, %rsp
    fxsave64 (%rsp)
    call lapse_general_hook
    fxrstor64 (%rsp)
2:  lfence                              /* or the hook's last look would overtake the restoring */
    end_frame_and_return
end lapse_call_keeping_vectors

#include "arch/x86_64/return_stubs.inc"
