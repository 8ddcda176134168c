/* The stubs of return_stubs.h. Each ends with the distance from its start to its destination's word. */
#define DISTANCE_IN_STUB (RETURN_STUB_SIZE - 4)

#define DW_CFA_val_expression 0x16
#define DW_OP_deref 0x06
#define DW_OP_const1s 0x09
#define DW_OP_and 0x1a
#define DW_OP_plus 0x22
#define DW_OP_plus_uconst 0x23
#define DW_OP_shr 0x25
#define DW_OP_breg0 0x70
#define DWARF_RSP 7
#define DWARF_RIP 16

/* These keep to the few operations that valgrind knows. */
#define START_OF_STUB \
    DW_OP_breg0 + DWARF_RIP, 0, DW_OP_const1s, -RETURN_STUB_SIZE & 0xff, DW_OP_and
#define DISTANCE_OF_STUB \
    START_OF_STUB, DW_OP_plus_uconst, DISTANCE_IN_STUB - 4, DW_OP_deref, DW_OP_const1s, 32, DW_OP_shr

    .bss
    .globl lapse_stub_destinations
    .hidden lapse_stub_destinations
    .p2align 3
lapse_stub_destinations:
    .zero 8 << RETURN_STUB_BITS
    .size lapse_stub_destinations, . - lapse_stub_destinations

    .text
/* A stub has called this, so its return address is in the slot. It becomes the true one. */
function lapse_returned_to_stub, .local
    begin_frame_with_registers
    lea 8(%rbp), %rdi
    mov (%rdi), %rax
    and $-RETURN_STUB_SIZE, %rax
    mov DISTANCE_IN_STUB(%rax), %ecx
    mov (%rax,%rcx), %rax
    mov %rax, (%rdi)
    call lapse_hook_land
    end_frame_with_registers
    ret
end lapse_returned_to_stub

/*
 * Exceptions and debuggers pass through a stub as through a function. It takes no stack, but an
 * unwinder tells functions apart by their frame's address, so it claims one that none can have.
 */
    .p2align 4
    .cfi_startproc
    .cfi_def_cfa %rsp, 4
    .cfi_escape DW_CFA_val_expression, DWARF_RSP, 2, DW_OP_breg0 + DWARF_RSP, 0
    .cfi_escape DW_CFA_val_expression, DWARF_RIP, 18, \
        START_OF_STUB, DISTANCE_OF_STUB, DW_OP_plus, DW_OP_deref
    .fill RETURN_STUB_SIZE, 1, 0xcc     /* an unwinder looks up the byte before a return address */
    .globl lapse_return_stubs
    .hidden lapse_return_stubs
    .type lapse_return_stubs, @function
lapse_return_stubs:
    .set .Lstub, 0
    .rept 1 << RETURN_STUB_BITS
    endbr64                             /* longjmp comes here by a jump */
    call lapse_returned_to_stub
    .fill 3, 1, 0xcc
    .long lapse_stub_destinations + 8 * .Lstub - . + DISTANCE_IN_STUB
    .set .Lstub, .Lstub + 1
    .endr
end lapse_return_stubs
