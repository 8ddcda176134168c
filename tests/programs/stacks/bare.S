/* Functions without unwind rules. Each but bare_framed counts its argument down. */
.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

    .text
function bare_leaf
1:  dec %rdi
    jnz 1b
    ret
    .size bare_leaf, . - bare_leaf

function bare_pusher
    push %rbx
    push %r12
    push %r13
1:  dec %rdi
    jnz 1b
    pop %r13
    pop %r12
    pop %rbx
    ret
    .size bare_pusher, . - bare_pusher

function bare_framed
    push %rbp
    mov %rsp, %rbp
    sub $1024, %rsp
    call *%rdi
    leave
    ret
    .size bare_framed, . - bare_framed

/* Hides its return address, and clears the frame pointer as a thread's first function does. */
function bare_liar
    mov %rbp, %rsi
    xor %ebp, %ebp
    notq (%rsp)
1:  dec %rdi
    jnz 1b
    notq (%rsp)
    mov %rsi, %rbp
    ret
    .size bare_liar, . - bare_liar

    .section .note.GNU-stack, "", @progbits
