/* What the assembly files of the hooks share. Including it marks an object as fit for CET. */
#include "arch/x86_64/offsets.h"

#include <cet.h>

    .section .note.GNU-stack, "", @progbits
    .text

.macro function name, binding=.globl, alignment=6, visibility=.hidden
    \binding \name
    \visibility \name
    .type \name, @function
    .p2align \alignment
\name:
    .cfi_startproc
    _CET_ENDBR
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

/* `pushed` is how many bytes the function has put on the stack so far. */
.macro begin_frame pushed=0
    push %rbp
    .cfi_def_cfa_offset 16+\pushed
    .cfi_offset %rbp, -16-\pushed
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

.macro end_frame_and_return
    leave
    .cfi_def_cfa %rsp, 8
    ret
.endm

/* Those that a call may change. */
.macro for_registers move
    \move %rax, 0
    \move %rcx, 1
    \move %rdx, 2
    \move %rsi, 3
    \move %rdi, 4
    \move %r8, 5
    \move %r9, 6
    \move %r10, 7
    \move %r11, 8
.endm

.macro save register, place
    mov \register, 8*\place(%rsp)
.endm

.macro restore register, place
    mov 8*\place(%rsp), \register
.endm

.macro begin_frame_with_registers pushed=0
    begin_frame \pushed
    sub $80, %rsp
    and $-16, %rsp
    for_registers save
.endm

.macro end_frame_with_registers pushed=0
    for_registers restore
    leave
    .cfi_def_cfa %rsp, 8+\pushed
    .cfi_restore %rbp
.endm
