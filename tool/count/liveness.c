#include "count/liveness.h"

/* rax, rcx, rdx, rsi, rdi, and r8 to r11. Unwinding needs the others. */
enum { SCRATCH_REGISTERS = 0x0fc7 };

bool liveness_flags_are_free(const struct code_map *map, const struct function *function)
{
    enum { MOST_JUMPS = 8 };
    uint32_t unset = ALL_FLAGS;
    uint32_t at = function->start;
    for (int jumps = 0; jumps < MOST_JUMPS && is_code(map, at);) {
        struct shape shape = shape_at(map, at);
        if (shape.flow == FLOW_INVALID || (shape.reads & unset))
            return false;
        unset &= ~shape.sets;
        /* A branch that gets here tests flags that the function has set itself. */
        if (unset == 0 || (shape.flow != FLOW_NEXT && shape.flow != FLOW_JUMP))
            return true;
        /* Without optimisation, clang leaves long rows of jumps to the next instruction. */
        jumps += shape.flow == FLOW_JUMP && target_of(map, at, shape) != at + shape.length;
        at = shape.flow == FLOW_JUMP ? target_of(map, at, shape) : at + shape.length;
    }
    return false;
}

/*
 * Returns those of the `unset` registers that may be read. gcc keeps values in any register that it
 * knows a callee to leave alone, so a return may read them all.
 */
static uint32_t find_read(const struct code_map *map, uint32_t at, uint32_t unset, int forks_left)
{
    enum { MOST_BETWEEN_FORKS = 24 };
    uint32_t read = 0;
    for (int i = 0; i < MOST_BETWEEN_FORKS && unset != 0 && is_code(map, at); i++) {
        /* The ABI lets anything between two binaries change r11. */
        if (is_marked(map, at, MARK_IMPORTS))
            return read | (unset & ~(1U << R11));
        struct shape shape = shape_at(map, at);
        read |= unset & shape.reads;
        unset &= ~(shape.reads | shape.sets);
        if (shape.flow == FLOW_POINTER_CALL)
            return read | (unset & ~(1U << R11));
        if (shape.flow == FLOW_BRANCH && forks_left > 0)
            return read | find_read(map, target_of(map, at, shape), unset, forks_left - 1) |
                   find_read(map, at + shape.length, unset, forks_left - 1);
        if (shape.flow != FLOW_NEXT && shape.flow != FLOW_JUMP && shape.flow != FLOW_CALL)
            break;
        at = shape.flow == FLOW_NEXT ? at + shape.length : target_of(map, at, shape);
    }
    return read | unset;
}

int liveness_free_register(const struct code_map *map, const struct function *function)
{
    /* A mock that is put in the function's place may read any argument. */
    uint32_t candidates = map->may_patch_itself ? 1U << R11 | 1U : SCRATCH_REGISTERS;
    /* Most functions show one at once. */
    for (int forks = 0; forks <= 4; forks += 2) {
        uint32_t unread = candidates & ~find_read(map, function->start, candidates, forks);
        if (unread != 0)
            return __builtin_ctz(unread);
    }
    return -1;
}
