/* The ways into the counter's C code from the middle of others'. That uses no vector register. */

#define RED_ZONE 128

.macro save register
    push %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
.endm

.macro restore register
    pop %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
.endm

/* Calls a C function on an aligned stack. Only rax and the flags change. */
.macro call_keeping_registers function
    .irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
    save \register
    .endr
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    and $-16, %rsp
    /* The fourth argument of a system call, and its number as the sixth. */
    mov %r10, %rcx
    mov %rax, %r9
    call \function
    mov %rbp, %rsp
    .cfi_def_cfa_register rsp
    .irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx
    restore \register
    .endr
.endm

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text

/*
 * A stub has stepped over the red zone, and pushed the place where it goes on. Above those lies the
 * return address of the call that it counts.
 */
function counters_take_entry
    .cfi_def_cfa_offset 8 + RED_ZONE + 8
    save rax
    call_keeping_registers counters_take
    restore rax
    ret $RED_ZONE
end_function counters_take_entry

/* These take the place of libc's `syscall` and of the test for an error that follows it. */
.irp highest_error, 4095, 4096
function exec_entry_\highest_error
    call_keeping_registers exec_with_counter
    cmp $-\highest_error, %rax
    ret
end_function exec_entry_\highest_error
.endr

/* This takes the place of the instruction with which libc's clone loads its call's number. */
function clones_entry
    call_keeping_registers clones_note
    ret
end_function clones_entry

    .section .note.GNU-stack, "", @progbits
