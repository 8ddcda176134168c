/*
 * Times an empty generated block. Usage: probes pair|chained|syscall. Each round prints the ns of
 * the floor and of a block.
 */
#include "timing.h"

#include <lapse_jit.h>

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROUNDS = 21, TIMES = 100000, BLOCKS = 8 };

/* What an emulator does with no profiler, on a board where the clock needs the kernel. */
static void time_by_system_call(long times)
{
    struct timespec start, end;
    for (long i = 0; i < times; i++) {
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &start);
        syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &end);
    }
}

/* A loop over BLOCKS different blocks, which takes the number of blocks to run. */
static void (*generate_loop(int exits))(long)
{
    static const unsigned char count_down[] = {0x48, 0x83, 0xef, BLOCKS, 0x0f, 0x8f}; /* sub; jg */
    unsigned char *start =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *at = start;
    for (uint64_t block = 0; block < BLOCKS; block++) {
        at +=
            lapse_jit_emit_enter(at, LAPSE_JIT_PROBE_MAX, lapse_jit_register(NULL, block, NULL, 0));
        at += exits ? lapse_jit_emit_exit(at, LAPSE_JIT_PROBE_MAX) : 0;
    }
    at = (unsigned char *)memcpy(at, count_down, sizeof count_down) + sizeof count_down +
         sizeof(int32_t);
    memcpy(at - sizeof(int32_t), &(int32_t){(int32_t)(start - at)}, sizeof(int32_t));
    at[lapse_jit_emit_exit(at, LAPSE_JIT_PROBE_MAX)] = 0xc3;
    return (void (*)(long))start;
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "pair";
    void (*loop)(long) = strcmp(kind, "syscall") == 0 ? time_by_system_call
                                                      : generate_loop(strcmp(kind, "pair") == 0);
    loop(TIMES);
    for (int round = 0; round < ROUNDS; round++) {
        printf("%f ", ns_for_each(two_counter_reads, TIMES));
        printf("%f\n", ns_for_each(loop, TIMES));
    }
    return 0;
}
