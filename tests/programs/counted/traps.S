/* Code that a careless patch would break or miscount. Each function returns a number to print. */

.macro function name, align=4
    .p2align \align
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text

function helper
    lea 1(%rdi), %rax
    add $0, %rax
    ret
end helper

function loops_at_start
    dec %rdi
    jg loops_at_start
    mov $7, %eax
    ret
end loops_at_start

function loops_into_start
    xor %eax, %eax
1:  add %rdi, %rax
    dec %rdi
    jg 1b
    ret
end loops_into_start

function loops_by_table
    xor %eax, %eax
1:  inc %rax
    lea .Lcases(%rip), %rcx
    xor %edx, %edx
    cmp %rdi, %rax
    setge %dl
    movslq (%rcx,%rdx,4), %rdx
    add %rcx, %rdx
    jmp *%rdx
2:  ret
end loops_by_table
    .section .rodata
    .p2align 2
.Lcases:
    .long 1b - .Lcases, 2b - .Lcases
    .text

function enters_another
    mov %edi, %eax
    jmp .Lsecond_instruction
end enters_another

function entered_by_another
    xor %eax, %eax
.Lsecond_instruction:
    add $1000, %eax
    ret
end entered_by_another

/* Its data is a call of `helper` to the byte. */
function holds_data
    jmp 2f
1:  .byte 0xe8
    .long helper - 2f
2:  lea 1b(%rip), %rdi
    jmp 3f
3:  test %rdi, %rdi
    jz 4f
    movslq 1(%rdi), %rax
4:  ret
end holds_data

function reads_itself
    call helper
    movslq reads_itself + 1(%rip), %rax
    ret
end reads_itself

/* The only padding near these two is what the first runs through. */
function falls_through
    .fill 130, 1, 0x90
    add $2, %rdi
end falls_through

function fallen_into
    xor %eax, %eax
1:  add $50, %rax
    cmp $100, %rax
    jl 1b
    add %rdi, %rax
    .fill 130, 1, 0x90
    ret
end fallen_into

/* Stripped, its piece looks like a function. The flags and the red zone are in use there. */
function has_cold_piece
    mov %rdi, -8(%rsp)
    cmp $3, %rdi
    {disp32} jmp has_cold_piece.cold
end has_cold_piece

function has_cold_piece.cold
    setl %al
    movzbl %al, %eax
    add -8(%rsp), %rax
    ret
end has_cold_piece.cold

function uses_red_zone
    mov %rdi, -8(%rsp)
    mov %rdi, %rax
    {disp32} jmp uses_red_zone.cold
end uses_red_zone

function uses_red_zone.cold
    add -8(%rsp), %rax
    ret
end uses_red_zone.cold

function passes_flags
    cmp $2, %rdi
    mov $5, %eax
    call takes_zero
    ret
end passes_flags

function takes_zero
    sete %al
    ret
end takes_zero

function changes_nothing
    nopl 0(%rax,%rax)
    nopl 0(%rax,%rax)
    ret
end changes_nothing

function keeps_registers
    .irp register, rax, rcx, rdx, rsi, r8, r9, r10, r11
    mov %rdi, %\register
    .endr
    movq %rdi, %xmm0
    call changes_nothing
    .irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    add %\register, %rax
    .endr
    movq %xmm0, %rcx
    add %rcx, %rax
    ret
end keeps_registers

function gives_return_address
    mov (%rsp), %rax
    ret
end gives_return_address

function calls_at_once
    push %rbx
    .cfi_adjust_cfa_offset 8
    call gives_return_address
    lea calls_at_once(%rip), %rcx
    sub %rcx, %rax
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
end calls_at_once

function is_tiny
    mov %edi, %eax
    ret
end is_tiny

function jumps_along
    mov %edi, %eax
    .rept 12
    .byte 0xe9, 0, 0, 0, 0
    .endr
    ret
end jumps_along

function branches_at_once
    test %edi, %edi
    je 1f
    mov .Lcases(%rip), %eax
    xor %eax, %eax
    ret
1:  mov $9, %eax
    ret
end branches_at_once

function jumps_short
    add $1, %rdi
    add $1, %rdi
    jmp jumped_to
end jumps_short

function jumped_to
    lea 3(%rdi), %rax
    ret
end jumped_to

    .p2align 4
    .globl has_no_bounds
    .hidden has_no_bounds
has_no_bounds:
    sub $8, %rsp
    call called_unseen
    add $8, %rsp
    ret

function called_unseen
    lea 40(%rdi), %rax
    add $2, %rax
    ret
end called_unseen

    .section .note.GNU-stack, "", @progbits
