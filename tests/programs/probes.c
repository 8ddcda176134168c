/* JIT probes in a buffer of their own: what they keep, and how their time is counted. */
#include "scenario.h"

#include <lapse_jit.h>

#include <setjmp.h>
#include <sys/mman.h>

struct machine {
    uintptr_t general[32];
    uintptr_t flags;
    uintptr_t reserved[7];
    unsigned char vectors[32][64];
};

/* Loads every register from `in`, calls `code`, and stores every register in `out`. */
void run_in_machine(const struct machine *in, struct machine *out, void *code, int has_avx512);

/* clang-format off */
#if defined(__x86_64__)
#define EACH_GENERAL(action) ".set at, 0\n.irp r, ax,bx,cx,dx,si,bp,8,9,10,11,12,13,14,15\n" action "\n.set at, at + 8\n.endr\n"
#define EACH_VECTOR(wide, narrow) "cmpl $0, (%rsp)\nje 1f\n" \
    ".irp v, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" wide "\n.endr\n" \
    "1:\n.irp v, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" narrow "\n.endr\n"
__asm__(".text\nrun_in_machine:\n.irp r, bx,bp,12,13,14,15,si,dx,cx\npush %r\\r\n.endr\n"
        EACH_VECTOR("vmovups 320 + 64 * \\v(%rdi), %zmm\\v", "movups 320 + 64 * \\v(%rdi), %xmm\\v")
        EACH_GENERAL("mov at(%rdi), %r\\r")
        "push 256(%rdi)\npopf\nmov 112(%rdi), %rdi\ncall *8(%rsp)\nxchg %rdi, 16(%rsp)\n"
        "pushf\npop 256(%rdi)\ncld\nandq $0xcd5, 256(%rdi)\npush 16(%rsp)\npop 112(%rdi)\n"
        EACH_GENERAL("mov %r\\r, at(%rdi)")
        EACH_VECTOR("vmovups %zmm\\v, 320 + 64 * \\v(%rdi)", "movups %xmm\\v, 320 + 64 * \\v(%rdi)")
        ".irp r, cx,cx,cx,15,14,13,12,bp,bx\npop %r\\r\n.endr\nret\n");
static const unsigned char return_code[] = {0xc3};
#define HAS_AVX512 __builtin_cpu_supports("avx512f")
#define FLAG_BITS 0xcd5u
#elif defined(__aarch64__)
#define EACH_GENERAL(action) ".irp r, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29\n" action "\n.endr\n"
#define EACH_VECTOR(action) ".irp v, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" action "\n.endr\n"
__asm__(".text\nrun_in_machine:\nsub sp, sp, #768\n" EACH_GENERAL("str x\\r, [sp, #8 * \\r]") "str x30, [sp, #240]\n"
        EACH_VECTOR("str q\\v, [sp, #256 + 16 * \\v]")
        "mov x30, x0\nldr x0, [x30, #256]\nmsr nzcv, x0\n" EACH_VECTOR("ldr q\\v, [x30, #320 + 64 * \\v]")
        EACH_GENERAL("ldr x\\r, [x30, #8 * \\r]") "ldr x30, [sp, #16]\nblr x30\nldr x30, [sp, #8]\n"
        EACH_GENERAL("str x\\r, [x30, #8 * \\r]") EACH_VECTOR("str q\\v, [x30, #320 + 64 * \\v]")
        "mrs x0, nzcv\nstr x0, [x30, #256]\n" EACH_GENERAL("ldr x\\r, [sp, #8 * \\r]") "ldr x30, [sp, #240]\n"
        EACH_VECTOR("ldr q\\v, [sp, #256 + 16 * \\v]") "add sp, sp, #768\nret\n");
static const uint32_t return_code[] = {0xd65f03c0};
#define HAS_AVX512 0
#define FLAG_BITS 0xf0000000u
#else
#define EACH_VECTOR(action) "add r0, lr, #160\n.irp v, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" action "\n.endr\n"
__asm__(".text\n.arm\n.type run_in_machine, %function\nrun_in_machine:\nvpush {d8-d15}\npush {r1-r11, lr}\nmov lr, r0\n"
        "ldr r0, [lr, #128]\nmsr apsr_nzcvq, r0\n" EACH_VECTOR("vldr d\\v, [r0, #64 * \\v]")
        "ldm lr, {r0-r12}\nldr lr, [sp, #4]\nblx lr\nldr lr, [sp]\nstm lr, {r0-r12}\n"
        EACH_VECTOR("vstr d\\v, [r0, #64 * \\v]") "mrs r0, apsr\nand r0, r0, #0xf8000000\nstr r0, [lr, #128]\n"
        "pop {r1-r11, lr}\nvpop {d8-d15}\nbx lr\n"
#ifdef __thumb__
        ".thumb\n"
#endif
);
static const uint32_t return_code[] = {0xe12fff1e};
#define HAS_AVX512 0
#define FLAG_BITS 0xf8000000u
#endif
/* clang-format on */

typedef void (*generated)(void);

/* Code that enters `block`, or exits if that is NULL, and returns. */
static generated generate(lapse_block *block)
{
    static unsigned char *at;
    if (!at)
        at = mmap(NULL, 1 << 24, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0);
    unsigned char *start = at;
    at += block ? lapse_jit_emit_enter(at, LAPSE_JIT_PROBE_MAX, block)
                : lapse_jit_emit_exit(at, LAPSE_JIT_PROBE_MAX);
    at = (unsigned char *)memcpy(at, return_code, sizeof return_code) + sizeof return_code;
    lapse_jit_set_code(block, start, (size_t)(at - start));
    __builtin___clear_cache((char *)start, (char *)at);
    return (generated)start;
}

static void registers(char **arguments)
{
    generated probes[] = {generate(lapse_jit_register("a", 1, NULL, 0)),
                          generate(lapse_jit_register("b", 2, NULL, 0)), generate(NULL)};
    static struct machine in, out;
    unsigned seed = 1;
    long changes = 0;
    for (int round = 0; round < 3000; round++) {
        for (size_t i = 0; i < sizeof in; i++)
            ((unsigned char *)&in)[i] = (unsigned char)rand_r(&seed);
        in.flags &= FLAG_BITS;
        out = in;
        lapse_set_recording(round / 500 % 2 == 0);
        for (int i = 0; i < 3; i++) {
            run_in_machine(&in, &out, (void *)probes[i], HAS_AVX512);
            changes += memcmp(&in, &out, sizeof in) != 0;
        }
    }
    printf("%ld changes\n", changes);
}

/* The test moves the tick itself if it names a page for that. */
static volatile uint64_t *use_clock_of_test(void)
{
    FILE *page = getenv("LAPSE_TICKER") ? fopen(getenv("LAPSE_TICKER"), "r+") : NULL;
    if (page)
        return mmap(NULL, sizeof now, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(page), 0);
    if (!getenv("LAPSE_CLOCK"))
        use_own_clock();
    return &now;
}

static void chain(char **arguments)
{
    volatile uint64_t *time = use_clock_of_test();
    lapse_block *first = lapse_jit_register("first", 0x8000, NULL, 0);
    lapse_block *second = lapse_jit_register("second", 0xffffffff00000001, NULL, 0);
    generated enter_first = generate(first), enter_second = generate(second),
              leave = generate(NULL);
    LAPSE_ZONE("emulate");
    for (int round = 0; round < 1000; round++) {
        enter_first();
        enter_first();
        *time += 1;
        enter_second();
        *time += 10;
        enter_first();
        leave();
        leave();
        *time += 100;
        lapse_jit_enter(second);
        call("helper", 0);
        lapse_jit_enter(first);
        *time += 1000;
        lapse_jit_exit();
    }
    lapse_jit_retire(first);
    lapse_jit_retire(second);
    lapse_jit_register("first", 0x8000, &now, 77);
}

static jmp_buf dispatcher;

static __attribute__((noinline)) void fault(lapse_block *block)
{
    lapse_jit_enter(block);
    LAPSE_ZONE("helper");
    now += 5;
    longjmp(dispatcher, 1);
}

static void guest_faults(char **arguments)
{
    use_own_clock();
    lapse_block *block = lapse_jit_register(NULL, 0x40, NULL, 0);
    for (volatile int round = 0; round < 1000; round++) {
        if (setjmp(dispatcher) == 0)
            fault(block);
        call("deliver", 1);
    }
}

static void many(char **arguments)
{
    LAPSE_ZONE("emulate");
    for (long i = 0; i < number(arguments[0]); i++) {
        generated enter =
            generate(lapse_jit_register(NULL, 0x80000000u + 4 * (uint64_t)i, NULL, 0));
        enter();
        enter();
        if (i % 1000 == 0)
            LAPSE_FRAME();
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(registers), SCENARIO(chain),
                                                SCENARIO(guest_faults), SCENARIO(many)};
    return RUN_SCENARIO(scenarios, argv);
}
