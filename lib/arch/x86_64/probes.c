/* JIT probes for x86-64. The stub does what fast_blocks.h does, with no vector register to save. */
#include "arch/probes.h"

#ifdef PROBES_FOR_X86_64

#include "arch/x86_64/offsets.h"
#include "arch/x86_64/xsave.h"

#include <string.h>

SEEN_BY_ASSEMBLY intptr_t
    lapse_probe_tls_offset; /* of this_recorder; 0 if it may differ by thread */
SEEN_BY_ASSEMBLY uint32_t lapse_probe_xsave_size;

CHECK_FIGURE(PACE_COUNTER, UINT64_C(1) << 61);
CHECK_FIGURE(PACE_OFF, UINT64_C(1) << 62);

#define AS_TEXT(value) #value
#define TELL(name) ".set " #name ", " AS_TEXT(name) "\n"

/*
 * The block is in rcx. The probe has stepped over the red zone, and saved rcx and rax. The recorder
 * goes in rdi, its pass in r8, the region in rsi, and the top of the stack of zones in edx.
 */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
/* clang-format off */
__asm__(
    TELL(RECORDER_UNFORKED) TELL(RECORDER_BASE) TELL(RECORDER_THREAD)
    TELL(RECORDER_TABLE) TELL(RECORDER_TABLE_MASK) TELL(RECORDER_STACK_LAST)
    TELL(RECORDER_LAG_TICKS) TELL(RECORDER_NEXT_SAMPLE) TELL(NAME_KEY)
    TELL(THREAD_TOP) TELL(ZONE_STEP) TELL(ZONE_FLAGS)
    TELL(ZONE_ADDRESS) TELL(ZONE_SIZE) TELL(STEP_SELF_TICKS)
    TELL(STEP_CALLS) TELL(STEP_FLAGS) TELL(STEP_NODE)
    TELL(STEP_CHAIN) TELL(FLAG_OF_BEGUN) TELL(FLAG_OF_UNSTAMPED)
    TELL(FLAG_OF_BLOCK) TELL(HASH_FACTOR) TELL(HASH_SHIFT) TELL(HASH_NODE_SHIFT)
    ".macro lapse_pick_up\n"
    "    lea 152(%rsp), %rax\n" /* the block's own stack pointer */
    "    not %rax\n"
    "    mov %rax, (%rdi)\n" /* busy */
    "    mov RECORDER_THREAD(%rdi), %r9\n"
    "    mov RECORDER_BASE(%rdi), %rsi\n"
    ".endm\n"
    ".macro lapse_restore_and_return\n"
    "    mov -8(%rsp), %eax\n"
    "    add $127, %al\n"
    "    sahf\n"
    "    mov -16(%rsp), %rdx\n"
    "    mov -24(%rsp), %rsi\n"
    "    mov -32(%rsp), %rdi\n"
    "    mov -40(%rsp), %r8\n"
    "    mov -48(%rsp), %r9\n"
    "    ret\n"
    ".endm\n"
    ".macro lapse_switch flags\n"
    "    mov THREAD_TOP(%r9), %edx\n"
    "    mov ZONE_FLAGS(%rsi,%rdx), %eax\n"
    "    or $FLAG_OF_UNSTAMPED, %eax\n"
    "    cmp $FLAG_OF_BLOCK | FLAG_OF_UNSTAMPED, %eax\n"
    "    jne 3f\n"
    "    sub $ZONE_SIZE, %edx\n"
    "    test %rcx, %rcx\n"
    "    jnz 4f\n"
    "    mov %edx, THREAD_TOP(%r9)\n"
    "    mov %r8, (%rdi)\n"
    "    lapse_restore_and_return\n"
    "2:  test %r9d, %r9d\n"
    "    mov STEP_CHAIN(%rsi,%r9), %r9d\n"
    "    jnz 5f\n"
    "    jmp 8f\n"
    "1:  testl $FLAG_OF_BLOCK, %eax\n"
    "    jnz 8f\n"
    "    testl $FLAG_OF_BLOCK, ZONE_FLAGS - ZONE_SIZE(%rsi,%rdx)\n"
    "    jnz 8f\n"
    "    jmp 6f\n"
    "3:  test $FLAG_OF_BLOCK | FLAG_OF_BEGUN, %eax\n"
    "    jnz 1b\n"
    "6:  test %rcx, %rcx\n"
    "    jz 8f\n"
    "    cmp RECORDER_STACK_LAST(%rdi), %edx\n"
    "    je 8f\n"
    "    lea 152(%rsp), %rax\n"
    "    cmp %rax, ZONE_ADDRESS(%rsi,%rdx)\n"
    "    jb 8f\n"
    "4:  mov ZONE_STEP(%rsi,%rdx), %eax\n"
    "    mov STEP_NODE(%rsi,%rax), %eax\n"
    "    mov NAME_KEY(%rcx), %r9d\n"
    "    shl $32, %rax\n"
    "    or %r9, %rax\n" /* the step's identity */
    "    imul $HASH_FACTOR, %r9, %r9\n"
    "    shr $HASH_SHIFT, %r9\n"
    "    rol $32, %rax\n"
    "    add %eax, %r9d\n"
    "    rol $32, %rax\n"
    "    shr $HASH_NODE_SHIFT, %r9d\n"
    "    and RECORDER_TABLE_MASK(%rdi), %r9d\n"
    "    shl $2, %r9\n"
    "    add RECORDER_TABLE(%rdi), %r9\n"
    "    mov (%r9), %r9d\n"
    "5:  cmp %rax, (%rsi,%r9)\n"
    "    jne 2b\n"
    "    cmpw $0, STEP_FLAGS(%rsi,%r9)\n"
    "    jne 8f\n"
    "    incq STEP_CALLS(%rsi,%r9)\n"
    "    add $ZONE_SIZE, %edx\n"
    "    lea 152(%rsp), %rax\n"
    "    mov %rax, ZONE_ADDRESS(%rsi,%rdx)\n"
    "    mov RECORDER_THREAD(%rdi), %rcx\n"
    ".if \\flags == FLAG_OF_BLOCK\n"
    "    mov (%rcx), %rax\n"
    "    mov %rax, (%rsi,%rdx)\n" /* its start */
    ".endif\n"
    "    movl $\\flags, ZONE_FLAGS(%rsi,%rdx)\n"
    "    mov %r9d, ZONE_STEP(%rsi,%rdx)\n"
    "    mov %edx, THREAD_TOP(%rcx)\n"
    "    mov %r8, (%rdi)\n"
    "    lapse_restore_and_return\n"
    ".endm\n"
    BEGIN_STUB
    "    .byte 0xf3, 0x0f, 0x1e, 0xfa\n" /* endbr64 */
    "    lahf\n"
    "    seto %al\n"
    "    mov %eax, -8(%rsp)\n"
    "    mov %rdx, -16(%rsp)\n"
    "    mov %rsi, -24(%rsp)\n"
    "    mov %rdi, -32(%rsp)\n"
    "    mov %r8, -40(%rsp)\n"
    "    mov %r9, -48(%rsp)\n"
    "    mov lapse_probe_tls_offset(%rip), %rdi\n"
    "    test %rdi, %rdi\n"
    "    jz 9f\n"
    "    mov %fs:(%rdi), %rdi\n"
    "    mov RECORDER_UNFORKED(%rdi), %r8\n"
    "    add (%r8), %r8\n"
    "    mov (%r8), %r8\n"
    "    cmp %r8, (%rdi)\n"
    "    jne 7f\n"
    "    lapse_pick_up\n"
    "    lapse_switch (FLAG_OF_BLOCK|FLAG_OF_UNSTAMPED)\n"
    "7:  bts $61, %r8\n" /* PACE_COUNTER */
    "    cmp %r8, (%rdi)\n"
    "    jne 0f\n"
    "    lapse_pick_up\n"
    "    rdtsc\n"
    "    shl $32, %rdx\n"
    "    or %rdx, %rax\n"
    "    sub RECORDER_LAG_TICKS(%rdi), %rax\n"
    "    cmp RECORDER_NEXT_SAMPLE(%rdi), %rax\n"
    "    jae 8f\n"
    "    sub (%r9), %rax\n"
    "    jb 8f\n"
    "    mov THREAD_TOP(%r9), %edx\n"
    "    mov ZONE_STEP(%rsi,%rdx), %edx\n"
    "    add %rax, (%r9)\n"
    "    add %rax, STEP_SELF_TICKS(%rsi,%rdx)\n"
    "    lapse_switch FLAG_OF_BLOCK\n"
    "0:  btc $61, %r8\n"
    "    bts $62, %r8\n" /* PACE_OFF */
    "    cmp %r8, (%rdi)\n"
    "    jne 9f\n"
    "    lapse_pick_up\n"
    "    mov THREAD_TOP(%r9), %edx\n"
    "    testl $FLAG_OF_BLOCK, ZONE_FLAGS(%rsi,%rdx)\n"
    "    jnz 8f\n"
    "    mov %r8, (%rdi)\n"
    "    lapse_restore_and_return\n"
    "8:  mov %r8, (%rdi)\n"
    "9:  lea 152(%rsp), %rsi\n"
    "    mov %rcx, %rdi\n"
    "    lea -48(%rsp), %rsp\n"
    "    push %r10\n"
    "    push %r11\n"
    "    pushf\n"
    "    cld\n"
    "    push %rbp\n"
    "    mov %rsp, %rbp\n"
    "    mov lapse_probe_xsave_size(%rip), %ecx\n"
    "    test %ecx, %ecx\n"
    "    jz 1f\n"
    "    sub %rcx, %rsp\n"
    "    and $-64, %rsp\n"
    "    xor %edx, %edx\n"
    ".irp word, 0, 1, 2, 3, 4, 5, 6, 7\n"
    "    mov %rdx, 512 + 8 * \\word(%rsp)\n"
    ".endr\n"
    "    mov $0xe7, %eax\n" /* x87, SSE, AVX and AVX-512 */
    "    xsave64 (%rsp)\n"
    "    call lapse_probe_switch\n"
    "    xor %edx, %edx\n"
    "    mov $0xe7, %eax\n"
    "    xrstor64 (%rsp)\n"
    "    jmp 2f\n"
    "1:  sub $512, %rsp\n"
    "    and $-64, %rsp\n"
    "    fxsave64 (%rsp)\n"
    "    call lapse_probe_switch\n"
    "    fxrstor64 (%rsp)\n"
    "2:  leave\n"
    "    popf\n"
    "    pop %r11\n"
    "    pop %r10\n"
    "    lea 48(%rsp), %rsp\n"
    "    lapse_restore_and_return\n"
    END_STUB);
/* clang-format on */
#pragma GCC diagnostic pop

/* Variables with a fixed offset lie just below the thread pointer, where nothing is allocated. */
static void prepare_probes(void)
{
    enum { SMALLEST_STACK = 16384 };
    static bool is_prepared;
    if (load_acquire(&is_prepared))
        return;
    intptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    intptr_t offset = (intptr_t)&this_recorder - thread_pointer;
    store_relaxed(&lapse_probe_xsave_size, xsave_size());
    store_relaxed(&lapse_probe_tls_offset, offset < 0 && offset > -SMALLEST_STACK ? offset : 0);
    store_release(&is_prepared, true);
}

size_t probe_write(unsigned char *to, const struct name *block)
{
    enum { BLOCK_AT = 9, STUB_AT = 19 };
    /* clang-format off */
    static const unsigned char probe[] = {
        0x48, 0x8d, 0x64, 0x24, 0x80,          /* lea -128(%rsp), %rsp */
        0x50, 0x51,                            /* push %rax; push %rcx */
        0x48, 0xb9, 0, 0, 0, 0, 0, 0, 0, 0,    /* movabs $block, %rcx */
        0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0,    /* movabs $stub, %rax */
        0xff, 0xd0,                            /* call *%rax */
        0x59, 0x58,                            /* pop %rcx; pop %rax */
        0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0, /* lea 128(%rsp), %rsp */
    };
    /* clang-format on */
    const uintptr_t addresses[] = {(uintptr_t)block, (uintptr_t)lapse_probe_stub};
    prepare_probes();
    memcpy(to, probe, sizeof probe);
    memcpy(to + BLOCK_AT, &addresses[0], sizeof *addresses);
    memcpy(to + STUB_AT, &addresses[1], sizeof *addresses);
    return sizeof probe;
}

#endif
