/*
 * A JIT for the toy CPU, with lapse's probes in its blocks. Blocks jump straight to each other, and
 * the code cache is flushed between games. Usage: jit [LARGEST_NUMBER [interpret]]
 */
#include "back_end.h"

#include <lapse_jit.h>

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { GAMES = 3, EXITS = 2 };
/* Enough for a block at every instruction. */
enum {
    CACHE_SIZE =
        TOY_PROGRAM_SIZE * (TOY_PROGRAM_SIZE * LONGEST_EMISSION + (1 + EXITS) * LAPSE_JIT_PROBE_MAX)
};

struct block {
    uint8_t *code;
    lapse_block *profiled;
    struct {
        uint8_t *jump;
        uint16_t target;
    } exits[EXITS];
};

static uint8_t *cache;
static uint8_t *cache_end;
static struct block blocks[TOY_PROGRAM_SIZE];

/* Only the way back to the dispatcher needs an exit probe. */
static uint8_t *emit_exit(uint8_t *at, struct block *block, int way, uint16_t target)
{
    block->exits[way].jump = at = emit_jump(at);
    block->exits[way].target = target;
    at += lapse_jit_emit_exit(at, LAPSE_JIT_PROBE_MAX);
    return emit_return(at, target);
}

static void link_blocks(void)
{
    for (struct block *block = blocks; block < blocks + TOY_PROGRAM_SIZE; block++) {
        for (int way = 0; way < EXITS; way++) {
            uint16_t target = block->exits[way].target;
            if (block->exits[way].jump && target != TOY_HALTED && blocks[target].code)
                aim_jump(block->exits[way].jump, blocks[target].code);
        }
    }
}

static void compile(uint16_t pc)
{
    LAPSE_FUNCTION();
    struct block *block = &blocks[pc];
    uint8_t *at = block->code = cache_end;
    mprotect(cache, CACHE_SIZE, PROT_READ | PROT_WRITE);
    block->profiled = lapse_jit_register(NULL, pc, NULL, 0);
    at += lapse_jit_emit_enter(at, LAPSE_JIT_PROBE_MAX, block->profiled);
    while (toy_program[pc].opcode < TOY_JUMP_IF_ZERO)
        at = emit_arithmetic(at, toy_program[pc++]);
    struct toy_instruction last = toy_program[pc];
    if (last.opcode == TOY_JUMP_IF_ZERO) {
        uint8_t *jump = emit_jump_if_zero(at, last.left);
        at = emit_exit(jump, block, 1, (uint16_t)(pc + 1));
        aim_jump(jump, at);
    }
    cache_end = emit_exit(at, block, 0, last.opcode == TOY_HALT ? TOY_HALTED : last.value);
    lapse_jit_set_code(block->profiled, block->code, (size_t)(cache_end - block->code));
    link_blocks();
    __builtin___clear_cache((char *)cache, (char *)cache_end);
    mprotect(cache, CACHE_SIZE, PROT_READ | PROT_EXEC);
}

static void flush_cache(void)
{
    for (int pc = 0; pc < TOY_PROGRAM_SIZE; pc++)
        lapse_jit_retire(blocks[pc].profiled);
    memset(blocks, 0, sizeof blocks);
    cache_end = cache;
}

static void emulate(uint32_t *registers)
{
    LAPSE_FUNCTION();
    flush_cache();
    for (uint16_t pc = 0; pc != TOY_HALTED;) {
        if (!blocks[pc].code)
            compile(pc);
        uint16_t (*run)(uint32_t *);
        memcpy(&run, &blocks[pc].code, sizeof run);
        pc = run(registers);
    }
}

int main(int argc, char **argv)
{
    uint64_t block_runs[TOY_PROGRAM_SIZE] = {0};
    cache = mmap(NULL, CACHE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (cache == MAP_FAILED) {
        perror("jit: no memory for code");
        return 1;
    }
    for (uint32_t game = 1; game <= GAMES; game++) {
        uint32_t registers[TOY_REGISTERS] = {
            (argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 30000) / game};
        if (argc > 2)
            toy_interpret(registers, block_runs);
        else
            emulate(registers);
        printf("%" PRIu32 " steps\n", registers[1]);
    }
    for (int pc = 0; pc < TOY_PROGRAM_SIZE; pc++)
        if (block_runs[pc] > 0)
            printf("block 0x%x: %" PRIu64 "\n", (unsigned)pc, block_runs[pc]);
    return 0;
}
