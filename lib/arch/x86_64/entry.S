/*
 * The entry points of the compiler's hooks. A function may have any calling convention, so they keep
 * every register. Each looks at the tick before and after its work, which hot.c does: a tick that
 * comes in between is lapse's own time.
 */
#include "arch/x86_64/macros.inc"

.macro push_register register
    push \register
    .cfi_adjust_cfa_offset 8
.endm

.macro pop_register register
    pop \register
    .cfi_adjust_cfa_offset -8
.endm

/* The recorder is in rdi. */
.macro load_watched_word register
    mov RECORDER_UNFORKED(%rdi), \register
    add (\register), \register
    mov (\register), \register
.endm

/* Calls `function` with the hook's return address, the slot, and the first tick, which is in rsi. */
.macro call_with_all_registers_saved function
    begin_frame_with_registers 8*HOOK_PUSHES
    mov %rsi, %rdx
    lea 16+8*HOOK_PUSHES(%rbp), %rsi
    mov -8(%rsi), %rdi
    call \function
    end_frame_with_registers 8*HOOK_PUSHES
.endm

/* `usual` keeps all registers but rax, where it says if it succeeded. `unusual` does the rest. */
.macro hook name, usual, unusual
function \name
    push_register %rsi
    push_register %rdi
    mov lapse_hooks+HOOKS_TLS_OFFSET(%rip), %rsi
    test %rsi, %rsi
    jz .L\name\()_has_no_recorder
    mov %fs:(%rsi), %rdi
    load_watched_word %rsi              /* the first look; from here on rsi is the first tick */
    push_register %rax
    call \usual
    test %al, %al
    jz .L\name\()_is_unusual

    /*
     * A CPU runs a load as soon as it has the address, well before the work is done. So the second
     * look finds the recorder anew, by as many loads as the first, and waits for its last store.
     */
    mov lapse_hooks+HOOKS_TLS_OFFSET(%rip), %rax
    mov %fs:(%rax), %rdi
    mov RECORDER_BUSY_AT(%rdi), %eax
    shr $32, %rax                       /* 0, once that store is known */
    add %rax, %rdi
    load_watched_word %rax
    cmp %rax, RECORDER_HOT_WHILE(%rdi)
    jb .L\name\()_met_a_tick
.L\name\()_returns:
    .cfi_remember_state
    pop_register %rax
    pop_register %rdi
    pop_register %rsi
    ret
    .cfi_restore_state

.L\name\()_met_a_tick:
    call_with_all_registers_saved lapse_hook_finish
    jmp .L\name\()_returns

    .cfi_adjust_cfa_offset -8
.L\name\()_has_no_recorder:            /* rsi is 0, which is no tick */
    push_register %rax
.L\name\()_is_unusual:
    call_with_all_registers_saved \unusual
    jmp .L\name\()_returns
end \name
.endm

.macro alias name, original
    .globl \name
    .hidden \name
    .type \name, @function
    .set \name, \original
.endm

/* Called before a function's first instruction. */
hook __lapse_enter__, lapse_hook_enter, lapse_hook_enter_unusually
alias __fentry__, __lapse_enter__

/* Called before a function's ret, or before a tail call's jump. */
hook __return__, lapse_hook_leave, lapse_hook_leave_unusually
alias __lapse_return__, __return__

/* The x87, SSE and AVX state, and the upper halves of zmm0 to zmm15. */
#define XSAVE_PARTS 0x47

function lapse_call_keeping_vectors
    begin_frame
    mov %rdx, %r8                       /* xsave needs rdx; rdi, rsi and rcx are arguments too */
    mov lapse_hooks+HOOKS_XSAVE_SIZE(%rip), %eax
    test %eax, %eax
    jz .Lhas_only_fxsave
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
    jmp .Lhas_restored
.Lhas_only_fxsave:
    sub $512, %rsp
    fxsave64 (%rsp)
    call lapse_general_hook
    fxrstor64 (%rsp)
.Lhas_restored:
    lfence                              /* or the hook's last look would overtake the restoring */
    end_frame_and_return
end lapse_call_keeping_vectors

#include "arch/x86_64/return_stubs.inc"
