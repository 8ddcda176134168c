/*
 * The first tier of the hooks: a known step within one tick of the `tick` clock, and the plainest
 * tail calls. It does what fast_functions.h does in those cases, and leaves the rest to quick.c.
 */
#include "arch/x86_64/offsets.h"

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 6
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

/* Leaves the recorder in r11 and its pass in r10, if that holds. `stale` gets them too. */
.macro find_recorder otherwise, stale
    mov lapse_hooks+HOOKS_TLS_OFFSET(%rip), %r11
    test %r11, %r11
    jz \otherwise
    mov %fs:(%r11), %r11
    mov RECORDER_UNFORKED(%r11), %r10
    add (%r10), %r10
    mov (%r10), %r10
    cmp %r10, RECORDER_PASS(%r11)
    jne \stale
.endm

/* These two follow `stale`, and return if recording is off and there is nothing to do. */
.macro skip_call_if_off
    bts $BIT_OF_OFF, %r10
    cmp %r10, RECORDER_PASS(%r11)
    jne 9f
    ret
.endm

/* The slot is in r8. Uses rcx. */
.macro skip_return_if_off
    bts $BIT_OF_OFF, %r10
    cmp %r10, RECORDER_PASS(%r11)
    jne 9f
    mov RECORDER_THREAD(%r11), %rcx
    mov THREAD_TOP(%rcx), %ecx
    add RECORDER_BASE(%r11), %rcx
    cmp %r8, ZONE_ADDRESS(%rcx)
    jbe 9f
    testl $FLAG_OF_BEGUN, ZONE_FLAGS(%rcx)
    jnz 9f
    ret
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
    mov (%rsp), %rax
    sub RECORDER_JUMP_TARGET(%r11), %rax
    cmp $LONGEST_WAY_TO_HOOK, %rax
    ja 5f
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

/* The slot is in r8, and stays there if this ends without returning. Uses rcx and r9. */
.macro close_call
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
    ret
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

.macro begin_frame
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

.macro end_frame_and_return
    leave
    .cfi_def_cfa %rsp, 8
    ret
.endm

/* Those that a call may change, each at the place of its encoding. */
.macro for_registers move
    \move %rax, 0
    \move %rcx, 1
    \move %rdx, 2
    \move %rsi, 6
    \move %rdi, 7
    \move %r8, 8
    \move %r9, 9
    \move %r10, 10
    \move %r11, 11
.endm

.macro save register, place
    mov \register, 8*\place(%rsp)
.endm

.macro restore register, place
    mov 8*\place(%rsp), \register
.endm

/* Leaves the hook's return address in rdi and the slot in rsi. */
.macro begin_frame_with_registers
    begin_frame
    sub $128, %rsp
    and $-16, %rsp
    for_registers save
    mov 8(%rbp), %rdi
    lea 16(%rbp), %rsi
.endm

.macro restore_arguments
    mov -8(%rsp), %rax
    mov -16(%rsp), %rcx
    mov -24(%rsp), %rdx
    mov -32(%rsp), %r8
    mov -40(%rsp), %r9
.endm

.macro restore_arguments_and_return
    restore_arguments
    ret
.endm

    .text

/* gcc calls this before a function's first instruction. Only r10 and r11 are free. */
function __lapse_enter__
    find_recorder 9f, 12f
    mov %rax, -8(%rsp)
    mov %rcx, -16(%rsp)
    mov %rdx, -24(%rsp)
    mov %r8, -32(%rsp)
    mov %r9, -40(%rsp)
    lea 8(%rsp), %r8
    open_call restore_arguments_and_return
    restore_arguments
    jmp 9f
12: skip_call_if_off
9:  begin_frame_with_registers
    call lapse_quick_enter
    for_registers restore
    end_frame_and_return
end __lapse_enter__

/* gcc calls this before a function's ret, or before a tail call's jump, where nothing is free. */
function __return__
    mov %r11, -8(%rsp)
    mov (%rsp), %r11
    cmpb $0xc3, (%r11)                  /* ret */
    jne 6f
    lea 8(%rsp), %r8
    find_recorder 9f, 12f
    close_call
    jmp 9f
12: skip_return_if_off
6:  mov %r10, -16(%rsp)
    cmpb $0xe9, (%r11)                  /* jmp */
    jne 8f
    movslq 1(%r11), %r10
    lea 5(%r11,%r10), %r10
    cmpb $0xf3, (%r10)                  /* endbr64, perhaps of a stub */
    jne 1f
    cmpb $0xf2, 4(%r10)
    jae 8f
1:  cmpw $0x25ff, (%r10)                /* a stub */
    jne 7f
    movslq 2(%r10), %r11
    mov 6(%r10,%r11), %r10
    test %r10, %r10
    jz 8f
    cmpb $0x68, (%r10)                  /* that leads to the loader */
    je 8f
7:  mov %r10, -24(%rsp)
    find_recorder 8f, 8f
    mov %rcx, -32(%rsp)
    mov %r8, -40(%rsp)
    lea 8(%rsp), %r8
    mark_busy %rcx
    mov RECORDER_THREAD(%r11), %rcx
    mov THREAD_TOP(%rcx), %ecx
    add RECORDER_BASE(%r11), %rcx
    cmp %r8, ZONE_ADDRESS(%rcx)
    jne 2f
    testl $FLAG_OF_JUMPER, ZONE_FLAGS(%rcx)
    jnz 2f
    orl $FLAG_OF_JUMPER, ZONE_FLAGS(%rcx)
    mov -24(%rsp), %rcx
    mov %rcx, RECORDER_JUMP_TARGET(%r11)
    mov (%r8), %rcx
    mov %rcx, RECORDER_JUMP_RETURN(%r11)
    release
    mov -40(%rsp), %r8
    mov -32(%rsp), %rcx
    mov -16(%rsp), %r10
    mov -8(%rsp), %r11
    ret
2:  release
    mov -40(%rsp), %r8
    mov -32(%rsp), %rcx
8:  mov -16(%rsp), %r10
    mov -8(%rsp), %r11
9:  begin_frame_with_registers
    mov (%rbp), %rax
    save %rbx, 3
    save %rsi, 4
    save %rax, 5
    save %r12, 12
    save %r13, 13
    save %r14, 14
    save %r15, 15
    mov %rsp, %rdx
    call lapse_quick_leave_or_jump
    for_registers restore
    end_frame_and_return
end __return__

/* clang calls these two as ordinary functions, with the frame pointer set up. */
function __cyg_profile_func_enter
    find_recorder 9f, 12f
    lea 8(%rbp), %r8
    open_call ret
    jmp 9f
12: skip_call_if_off
9:  mov (%rsp), %rdi
    lea 8(%rbp), %rsi
    jmp lapse_quick_enter
end __cyg_profile_func_enter

function __cyg_profile_func_exit
    lea 8(%rbp), %r8
    cmp (%rsp), %rsi                    /* it was reached by a jump, after the frame had gone */
    cmove %rsp, %r8
    find_recorder 9f, 12f
    close_call
    jmp 9f
12: skip_return_if_off
9:  mov %r8, %rdi
    jmp lapse_quick_leave
end __cyg_profile_func_exit

/* The x87, SSE and AVX state, and the upper halves of zmm0 to zmm15. */
#define XSAVE_PARTS 0x47

function lapse_call_keeping_vectors
    begin_frame
    mov %rdx, %r8
    mov lapse_hooks+HOOKS_XSAVE_SIZE(%rip), %ecx
    test %ecx, %ecx
    jz 1f
    sub %rcx, %rsp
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
2:  end_frame_and_return
end lapse_call_keeping_vectors

    .section .note.GNU-stack, "", @progbits
