/*
 * JIT probes for x86-64. The stub repeats hot_switch_block in assembly: a host may build the
 * library with any flags, so before C runs every vector register must be saved, which costs ten
 * times more.
 */
#include "arch/probes.h"

#ifdef PROBES_FOR_X86_64

#include "arch/x86_64/offsets.h"
#include "arch/x86_64/xsave.h"

#include <string.h>

SEEN_BY_ASSEMBLY intptr_t
    lapse_probe_tls_offset; /* of this_recorder; 0 if it may differ by thread */
SEEN_BY_ASSEMBLY uint32_t lapse_probe_xsave_size;

#define QUOTE(...) #__VA_ARGS__
#define ASSEMBLY(...) QUOTE(__VA_ARGS__)

/* The probe has stepped over the red zone, saved rax and rcx, and called the stub. */
#define ABOVE_PROBE 152
#define XSAVE_PARTS 0xe7 /* x87, SSE, AVX and AVX-512 */

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wdollar-in-identifier-extension"
#endif
/* clang-format off */
__asm__(BEGIN_STUB ASSEMBLY(
    /* rcx: the block, or 0 for an exit. The flags and five more registers go into the red zone. */
    .byte 0xf3, 0x0f, 0x1e, 0xfa; /* endbr64 */
    lahf;
    seto %al;
    mov %eax, -8(%rsp);
    mov %rdx, -16(%rsp);
    mov %rsi, -24(%rsp);
    mov %rdi, -32(%rsp);
    mov %r8, -40(%rsp);
    mov %r9, -48(%rsp);

    /* hot_start. From here on, rdi: the recorder; rsi: the region; r8: the thread's record. */
    mov lapse_probe_tls_offset(%rip), %rdi;
    test %rdi, %rdi;
    jz .Llapse_call_c;
    mov %fs:(%rdi), %rdi;
    mov RECORDER_UNFORKED(%rdi), %rax;
    add (%rax), %rax;
    mov (%rax), %rax;
    xor RECORDER_HOT_WHILE(%rdi), %rax;
    or RECORDER_BUSY_AT(%rdi), %rax;
    jnz .Llapse_call_c;
    lea ABOVE_PROBE(%rsp), %rax;
    mov %rax, RECORDER_BUSY_AT(%rdi);
    mov RECORDER_BASE(%rdi), %rsi;
    mov RECORDER_THREAD(%rdi), %r8;

    /* hot_move_time. From here on, r9: the offset of the innermost zone. */
    mov THREAD_TOP(%r8), %r9d;
    cmpb $(CLOCK_IS_TICK), RECORDER_HOT_CLOCK(%rdi);
    je .Llapse_has_time;
    cmpw $(CLOCK_IS_COUNTER), RECORDER_HOT_CLOCK(%rdi); /* and the timeline is off */
    jne .Llapse_has_no_clock;
    rdtsc;
    shl $32, %rdx;
    or %rdx, %rax;
    sub RECORDER_LAG_TICKS(%rdi), %rax;
    cmp RECORDER_RATE_DUE(%rdi), %rax;
    jae .Llapse_give_up;
    sub THREAD_LAST_TICKS(%r8), %rax;
    jb .Llapse_give_up;
    mov ZONE_STEP(%rsi,%r9), %edx;
    add %rax, THREAD_LAST_TICKS(%r8);
    add %rax, STEP_SELF_TICKS(%rsi,%rdx);
.Llapse_has_time:
    cmpl $(FLAG_OF_BLOCK), ZONE_FLAGS(%rsi,%r9);
    jne .Llapse_is_outside_blocks;
    sub $(ZONE_SIZE), %r9d;
    mov %r9d, THREAD_TOP(%r8);
    test %rcx, %rcx;
    jz .Llapse_finish;
    jmp .Llapse_enter;
.Llapse_is_outside_blocks:
    test %rcx, %rcx;
    jz .Llapse_give_up;
    lea (%rsi,%r9), %rax;
    cmp THREAD_STACK_LAST(%r8), %rax;
    je .Llapse_give_up;
    mov RECORDER_BUSY_AT(%rdi), %rax;
    cmp %rax, ZONE_ADDRESS(%rsi,%r9);
    jb .Llapse_give_up;
    testl $(FLAG_OF_BLOCK | FLAG_OF_BEGUN), ZONE_FLAGS(%rsi,%r9);
    jnz .Llapse_may_be_in_block;

    /* find_step. rax: the identity; rdx: the slot, and then the step. r8 is borrowed. */
.Llapse_enter:
    mov ZONE_STEP(%rsi,%r9), %eax;
    mov STEP_NODE(%rsi,%rax), %eax;
    mov NAME_KEY(%rcx), %edx;
    shl $32, %rax;
    or %rdx, %rax;
    movabs $(STEP_HASH_FACTOR), %rdx;
    imul %rax, %rdx;
    shr $(STEP_HASH_SHIFT), %rdx;
.Llapse_try_slot:
    and THREAD_TABLE_MASK(%r8), %edx;
    mov THREAD_TABLE(%r8), %r8;
    mov (%r8,%rdx,4), %r8d;
    cmp %rax, (%rsi,%r8);
    jne .Llapse_is_other_step;
    mov %r8d, %edx;
    mov RECORDER_THREAD(%rdi), %r8;

    /* prepare_zone and push_zone. */
    add $(ZONE_SIZE), %r9d;
    mov RECORDER_BUSY_AT(%rdi), %rax;
    mov %rax, ZONE_ADDRESS(%rsi,%r9);
    movl $(FLAG_OF_BLOCK), ZONE_FLAGS(%rsi,%r9);
    mov %edx, ZONE_STEP(%rsi,%r9);
    cmpb $0, STEP_FLAGS(%rsi,%rdx);
    jne .Llapse_give_up;
    incq STEP_CALLS(%rsi,%rdx);
    mov THREAD_LAST_TICKS(%r8), %rax;
    mov %rax, ZONE_START_TICKS(%rsi,%r9);
    mov %r9d, THREAD_TOP(%r8);
.Llapse_finish:
    movq $0, RECORDER_BUSY_AT(%rdi);
.Llapse_return:
    mov -8(%rsp), %eax;
    add $127, %al;
    sahf;
    mov -16(%rsp), %rdx;
    mov -24(%rsp), %rsi;
    mov -32(%rsp), %rdi;
    mov -40(%rsp), %r8;
    mov -48(%rsp), %r9;
    ret;

.Llapse_is_other_step:
    inc %edx;
    test %r8d, %r8d;
    mov RECORDER_THREAD(%rdi), %r8;
    jnz .Llapse_try_slot;
    jmp .Llapse_give_up;
.Llapse_may_be_in_block:
    mov ZONE_FLAGS(%rsi,%r9), %eax;
    or ZONE_FLAGS - ZONE_SIZE(%rsi,%r9), %eax;
    test $(FLAG_OF_BLOCK), %eax;
    jz .Llapse_enter;
    jmp .Llapse_give_up;
.Llapse_has_no_clock:
    cmpb $(CLOCK_IS_OFF), RECORDER_HOT_CLOCK(%rdi);
    jne .Llapse_give_up;
    testl $(FLAG_OF_BLOCK), ZONE_FLAGS(%rsi,%r9);
    jz .Llapse_finish;
.Llapse_give_up:
    movq $0, RECORDER_BUSY_AT(%rdi);

    /* Only rcx is live. Saves all other registers around lapse_probe_switch. */
.Llapse_call_c:
    lea ABOVE_PROBE(%rsp), %rsi;
    mov %rcx, %rdi;
    lea -48(%rsp), %rsp;
    push %r10;
    push %r11;
    pushf;
    cld;
    push %rbp;
    mov %rsp, %rbp;
    mov lapse_probe_xsave_size(%rip), %ecx;
    test %ecx, %ecx;
    jz .Llapse_has_only_fxsave;
    sub %rcx, %rsp;
    and $-64, %rsp;
    xor %edx, %edx;
    mov $8, %ecx;
.Llapse_clear_header: /* xrstor faults on stray bits there */
    mov %rdx, 504(%rsp,%rcx,8);
    dec %ecx;
    jnz .Llapse_clear_header;
    mov $(XSAVE_PARTS), %eax;
    xsave64 (%rsp);
    call lapse_probe_switch;
    xor %edx, %edx;
    mov $(XSAVE_PARTS), %eax;
    xrstor64 (%rsp);
    jmp .Llapse_has_restored;
.Llapse_has_only_fxsave:
    sub $512, %rsp;
    and $-64, %rsp;
    fxsave64 (%rsp);
    call lapse_probe_switch;
    fxrstor64 (%rsp);
.Llapse_has_restored:
    leave;
    popf;
    pop %r11;
    pop %r10;
    lea 48(%rsp), %rsp;
    jmp .Llapse_return;
) "\n" END_STUB);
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
