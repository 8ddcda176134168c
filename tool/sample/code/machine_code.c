#include "sample/code/machine_code.h"

#if CPU_CAN_UNWIND

enum { WORD = sizeof(uint64_t), REGISTER_RESULT = 0 };

#define BEGINS_WITH(bytes, pattern) (memcmp(bytes, pattern, sizeof(pattern) - 1) == 0)
#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define PUSH_RBP "\x55"
#define MOV_RSP_TO_RBP "\x48\x89\xe5"
#define MOV_RSP_TO_RDI "\x48\x89\xe7"
#define MOV_RBX_TO_RSP "\x48\x89\xdc"
#define MOV_TOP_TO_RDI "\x48\x8b\x3c\x24"
#define CLEAR_EBP "\x31\xed"
#define CLEAR_RBP "\x48\x31\xed"
#define MOV_15_TO_RAX "\x48\xc7\xc0\x0f\0\0\0"
#define MOV_15_TO_EAX "\xb8\x0f\0\0\0"
#define SYSCALL "\x0f\x05"
#define TEST_RAX_JUMP_IF_LESS "\x48\x85\xc0\x7c"
#define SUB_BYTE_FROM_RSP "\x48\x83\xec"
#define SUB_FROM_RSP "\x48\x81\xec"
#define ADD_MINUS_128_TO_RSP "\x48\x83\xc4\x80"
#define RET "\xc3"

enum {
    TWO_BYTE_OPCODE = 0x0f,
    JUMP_IF = 0x80, /* follows that, with the condition in its low half */
    NOP = 0x90,
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    INDIRECT = 0xff, /* the next byte says which of these two it is */
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4
};

static const uint8_t *after_endbr(const uint8_t *bytes)
{
    return BEGINS_WITH(bytes, ENDBR64) ? bytes + strlen(ENDBR64) : bytes;
}

enum landing machine_landing(struct code_reader *code, uint64_t return_address)
{
    uint8_t bytes[16];
    if (!code_is_in_file(code, return_address))
        return LANDING_ORDINARY;
    code_copy(code, return_address, -1, bytes, sizeof bytes);
    const uint8_t *next = after_endbr(bytes + 1);
    bool is_start_context = BEGINS_WITH(next, MOV_RBX_TO_RSP MOV_TOP_TO_RDI);
    bool is_goexit = bytes[0] == NOP && bytes[1] == CALL && bytes[6] == NOP && bytes[7] == 0xcc;
    if (is_start_context || is_goexit)
        return LANDING_FIRST_FUNCTION;
    return BEGINS_WITH(next, MOV_15_TO_RAX SYSCALL) || BEGINS_WITH(next, MOV_15_TO_EAX SYSCALL)
               ? LANDING_AFTER_SIGNAL
               : LANDING_ORDINARY;
}

static uint64_t distance_at(const uint8_t *bytes)
{
    int32_t distance;
    memcpy(&distance, bytes, sizeof distance);
    return (uint64_t)(int64_t)distance;
}

static bool is_indirect(const uint8_t *bytes, int kind)
{
    return bytes[0] == INDIRECT && (bytes[1] >> 3 & 7) == kind;
}

static size_t length_of_indirect(const uint8_t *bytes)
{
    int mode = bytes[1] >> 6;
    bool has_index = mode != 3 && (bytes[1] & 7) == 4;
    bool has_no_base = mode == 0 && (bytes[has_index ? 2 : 1] & 7) == 5;
    return 2U + has_index + (mode == 1 ? 1U : mode == 2 || has_no_base ? 4U : 0U);
}

/* Any byte that looks like a jump counts as one, so only a "no" is sure. */
static bool may_jump_away(struct code_reader *code, uint64_t function)
{
    enum { MOST_READ = 512 };
    uint8_t bytes[MOST_READ + WORD];
    uint32_t zone = code_zone_at(code, function);
    if (!code_copy(code, function, 0, bytes, sizeof bytes) ||
        code_zone_at(code, function + 1) != zone)
        return true;
    for (size_t i = 0; i < MOST_READ; i++) {
        uint64_t target = function + i;
        if (bytes[i] == JUMP)
            target += 5 + distance_at(&bytes[i + 1]);
        else if (bytes[i] == SHORT_JUMP)
            target += 2 + (uint64_t)(int64_t)(int8_t)bytes[i + 1];
        else if (bytes[i] == TWO_BYTE_OPCODE && (bytes[i + 1] & 0xf0) == JUMP_IF)
            target += 6 + distance_at(&bytes[i + 2]);
        else if (is_indirect(&bytes[i], INDIRECT_JUMP))
            return code_zone_at(code, function + i) == zone;
        else
            continue;
        if (code_zone_at(code, function + i) != zone)
            return false;
        uint32_t other = code_zone_at(code, target);
        if (other != zone && other != NO_INDEX)
            return true;
    }
    return code_zone_at(code, function + MOST_READ) == zone;
}

enum call_verdict machine_judge_call(struct code_reader *code, uint64_t return_address,
                                     uint64_t callee)
{
    enum { LONGEST = 7 };
    uint8_t bytes[LONGEST + 1];
    if (!address_space_find(code->space, return_address - 1))
        return CALL_NONE;
    if (!code_copy(code, return_address - 1, 1 - LONGEST, bytes, sizeof bytes))
        return CALL_POSSIBLE;
    const uint8_t *end = bytes + LONGEST;
    uint64_t target = return_address + distance_at(end - 4);
    bool is_direct = end[-5] == CALL && address_space_find(code->space, target);
    if (is_direct && code_zone_at(code, target) == code_zone_at(code, callee))
        return CALL_CERTAIN;
    for (size_t length = 2; length <= LONGEST; length++)
        if (is_indirect(end - length, INDIRECT_CALL) && length_of_indirect(end - length) == length)
            return CALL_POSSIBLE;
    if (!is_direct)
        return CALL_NONE;
    /* A JIT changes its calls while they are open. */
    return !code_is_in_file(code, target) || may_jump_away(code, target) ? CALL_POSSIBLE
                                                                         : CALL_ELSEWHERE;
}

enum step_result machine_step_from_signal(struct registers *registers, struct stack_bytes *stack)
{
    /* The stack pointer is at the kernel's ucontext, which has them in this order. */
    enum { FIRST_SAVED_AT = 40 };
    static const uint8_t numbers[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
    struct registers interrupted;
    uint64_t saved = registers->values[REGISTER_STACK] + FIRST_SAVED_AT;
    enum step_result outcome = STEP_TAKEN;
    for (size_t i = 0; i < COUNT_OF(numbers) && outcome == STEP_TAKEN; i++)
        outcome = stack_read(stack, saved + i * WORD, &interrupted.values[numbers[i]]);
    if (outcome == STEP_TAKEN)
        *registers = interrupted;
    return outcome;
}

/* The dynamic loader's first lines have no rules, and neither have those of a new thread. */
static bool is_first_code(struct code_reader *code, uint64_t address,
                          const struct registers *registers)
{
    enum { LENGTH_OF_START = 80 };
    uint8_t bytes[WORD];
    if (!code_is_in_file(code, address))
        return false;
    code_copy(code, address, -2, bytes, sizeof bytes);
    if (BEGINS_WITH(bytes, SYSCALL TEST_RAX_JUMP_IF_LESS))
        return registers->values[REGISTER_RESULT] == 0;
    uint64_t entry = code_entry_near(code, address);
    if (address - entry >= LENGTH_OF_START || !code_copy(code, entry, 0, bytes, sizeof bytes))
        return false;
    const uint8_t *first = after_endbr(bytes);
    return BEGINS_WITH(first, MOV_RSP_TO_RDI) || BEGINS_WITH(first, CLEAR_EBP) ||
           BEGINS_WITH(first, CLEAR_RBP);
}

/* Whether the instruction comes after a prologue that sets the frame pointer. */
static bool has_made_frame(struct code_reader *code, uint64_t address)
{
    uint8_t bytes[1 << 14];
    if (!code_copy(code, address, -(int64_t)sizeof bytes, bytes, sizeof bytes))
        return !code_is_in_file(code, address);
    /* Where the function's start is not known, its neighbours show what their compiler does. */
    uint32_t zone = code_zone_at(code, address);
    bool has_bounds = code_is_in_file(code, address) && (code_zone_at(code, address - 1) == zone ||
                                                         code_zone_at(code, address + 1) == zone);
    for (size_t back = strlen(MOV_RSP_TO_RBP); back <= sizeof bytes; back++)
        if (BEGINS_WITH(bytes + sizeof bytes - back, MOV_RSP_TO_RBP))
            return !has_bounds || code_zone_at(code, address - back) == zone;
    return false;
}

struct guess {
    struct code_reader *code;
    uint64_t address;
    struct registers *registers;
    struct stack_bytes *stack;
};

static bool needs_no_call(struct code_reader *code, uint64_t return_address)
{
    uint32_t point = code_point_at(code, return_address - 1);
    return (point != NO_INDEX && code->modules->points.at[point].rule.is_of_stub) ||
           machine_landing(code, return_address) != LANDING_ORDINARY;
}

/* Takes the step if the slot holds a return address that is likely enough. */
static bool return_through(const struct guess *guess, uint64_t slot, enum call_verdict least)
{
    uint64_t word;
    if (stack_read(guess->stack, slot, &word) != STEP_TAKEN ||
        !address_space_find(guess->code->space, word))
        return false;
    /* Reading a JIT's code takes a system call, which is too much for each frame. */
    bool is_likely = (least == CALL_POSSIBLE && !code_is_in_file(guess->code, word - 1)) ||
                     machine_judge_call(guess->code, word, guess->address) >= least ||
                     (least == CALL_POSSIBLE && needs_no_call(guess->code, word));
    if (is_likely) {
        guess->registers->values[REGISTER_PC] = word;
        guess->registers->values[REGISTER_STACK] = slot + WORD;
    }
    return is_likely;
}

/* In a prologue, at a return or in a leaf, the frame pointer is the caller's. */
static bool return_without_frame(const struct guess *guess)
{
    uint8_t bytes[WORD];
    uint64_t word;
    uint64_t top = guess->registers->values[REGISTER_STACK];
    code_copy(guess->code, guess->address, 0, bytes, sizeof bytes);
    if (BEGINS_WITH(bytes, MOV_RSP_TO_RBP))
        return return_through(guess, top + WORD, CALL_POSSIBLE);
    if (BEGINS_WITH(bytes, RET) || BEGINS_WITH(after_endbr(bytes), PUSH_RBP MOV_RSP_TO_RBP))
        return return_through(guess, top, CALL_POSSIBLE);
    if (stack_read(guess->stack, top, &word) != STEP_TAKEN)
        return false;
    enum call_verdict verdict = needs_no_call(guess->code, word)
                                    ? CALL_POSSIBLE
                                    : machine_judge_call(guess->code, word, guess->address);
    return (verdict == CALL_CERTAIN ||
            (verdict == CALL_POSSIBLE && !has_made_frame(guess->code, guess->address))) &&
           return_through(guess, top, CALL_POSSIBLE);
}

enum step_result machine_guess_step(struct code_reader *code, uint64_t address,
                                    struct registers *registers, struct stack_bytes *stack)
{
    enum { LARGEST_FRAME = 1 << 20, MOST_SEARCHED = 64 * WORD };
    struct guess guess = {code, address, registers, stack};
    uint64_t top = registers->values[REGISTER_STACK];
    uint64_t frame = registers->values[REGISTER_FRAME];
    uint64_t word;
    if (is_first_code(code, address, registers))
        return STEP_AT_OUTERMOST;
    if (stack_read(stack, top, &word) == STEP_NEEDS_MORE_STACK)
        return STEP_NEEDS_MORE_STACK;
    if (address == registers->values[REGISTER_PC] && return_without_frame(&guess))
        return STEP_TAKEN;
    bool may_have_frame = frame - top < LARGEST_FRAME && frame % WORD == 0;
    if (may_have_frame && return_through(&guess, frame + WORD, CALL_POSSIBLE)) {
        stack_read(stack, frame, &registers->values[REGISTER_FRAME]);
        return STEP_TAKEN;
    }
    /* Hand-written code pushes what it likes, so look for the call of this very function. */
    for (uint64_t slot = top; slot < top + MOST_SEARCHED; slot += WORD)
        if (return_through(&guess, slot, CALL_CERTAIN))
            return STEP_TAKEN;
    return may_have_frame && stack_read(stack, frame + WORD, &word) == STEP_NEEDS_MORE_STACK
               ? STEP_NEEDS_MORE_STACK
               : STEP_LOST;
}

/* The room that the last prologue before the address takes with `sub $N,%rsp`, or 0. */
static uint32_t room_for_locals(struct code_reader *code, uint64_t address)
{
    enum { LONGEST_PROLOGUE = 96 };
    uint8_t bytes[(1 << 14) + WORD];
    const uint8_t *end = bytes + sizeof bytes - WORD;
    const uint8_t *start = end;
    code_copy(code, address, bytes - end, bytes, sizeof bytes);
    while (start > bytes && !BEGINS_WITH(start, MOV_RSP_TO_RBP))
        start--;
    if (code_zone_at(code, address - (uint64_t)(end - start)) != code_zone_at(code, address))
        return 0;
    for (const uint8_t *at = start; at < end && at < start + LONGEST_PROLOGUE; at++) {
        if (BEGINS_WITH(at, SUB_BYTE_FROM_RSP))
            return at[3] <= INT8_MAX ? at[3] : 0;
        if (BEGINS_WITH(at, SUB_FROM_RSP))
            return (uint32_t)distance_at(at + 3) <= INT32_MAX ? (uint32_t)distance_at(at + 3) : 0;
        if (BEGINS_WITH(at, ADD_MINUS_128_TO_RSP))
            return 128;
    }
    return 0;
}

uint32_t machine_least_frame_size(struct code_reader *code, uint64_t address,
                                  const struct rule *rule)
{
    int pushed = 0;
    for (size_t i = 0; rule->kind == RULE_PLAIN && i < KEPT_REGISTERS; i++)
        if (rule->saved_at[i] != 0 && -rule->saved_at[i] - rule->base_offset > pushed)
            pushed = -rule->saved_at[i] - rule->base_offset;
    return (uint32_t)pushed + room_for_locals(code, address);
}

/* Locals hold what earlier calls have left there, so the search begins above them. */
enum step_result machine_find_frame(struct code_reader *code, uint64_t address, uint32_t least_size,
                                    struct registers *registers, struct stack_bytes *stack)
{
    enum { MOST_SEARCHED = 64 << 10, LARGEST_FRAME = 1 << 20 };
    const uint64_t first = (stack->top = registers->values[REGISTER_STACK]) + least_size;
    for (uint64_t frame = first, word, saved; frame < first + MOST_SEARCHED; frame += WORD) {
        enum step_result outcome = stack_read(stack, frame + WORD, &word);
        if (outcome != STEP_TAKEN || (outcome = stack_read(stack, frame, &saved)) != STEP_TAKEN)
            return outcome;
        if (!address_space_find(code->space, word))
            continue;
        /* A call through a pointer proves little, unless it is where the prologue said. */
        bool is_likely = frame <= first + WORD || saved - frame < LARGEST_FRAME;
        if (machine_judge_call(code, word, address) >= (is_likely ? CALL_POSSIBLE : CALL_CERTAIN) ||
            (is_likely && needs_no_call(code, word))) {
            registers->values[REGISTER_FRAME] = frame;
            return STEP_TAKEN;
        }
    }
    return STEP_LOST;
}

#else

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum landing machine_landing(struct code_reader *code, uint64_t return_address)
{
    return LANDING_ORDINARY;
}

enum call_verdict machine_judge_call(struct code_reader *code, uint64_t return_address,
                                     uint64_t callee)
{
    return CALL_POSSIBLE;
}

enum step_result machine_step_from_signal(struct registers *registers, struct stack_bytes *stack)
{
    return STEP_LOST;
}

enum step_result machine_guess_step(struct code_reader *code, uint64_t address,
                                    struct registers *registers, struct stack_bytes *stack)
{
    return STEP_LOST;
}

uint32_t machine_least_frame_size(struct code_reader *code, uint64_t address,
                                  const struct rule *rule)
{
    return 0;
}

enum step_result machine_find_frame(struct code_reader *code, uint64_t address, uint32_t least_size,
                                    struct registers *registers, struct stack_bytes *stack)
{
    return STEP_LOST;
}

#endif
