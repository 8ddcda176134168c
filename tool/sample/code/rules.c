#include "sample/code/rules.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static const int kept_registers[KEPT_REGISTERS] = {CPU_KEPT_REGISTERS};

/* libdw gives every rule as an expression, and needs this much room to make one up. */
struct expression {
    Dwarf_Op room[3];
    Dwarf_Op *operations;
    size_t count;
};

static bool expression_of_register(struct expression *expression, Dwarf_Frame *frame, int number)
{
    return dwarf_frame_register(frame, number, expression->room, &expression->operations,
                                &expression->count) == 0;
}

/* Returns false unless the register is unchanged, or saved near the base. */
static bool find_plain_place(Dwarf_Frame *frame, int number, int16_t *saved_at)
{
    struct expression place;
    *saved_at = 0;
    if (!expression_of_register(&place, frame, number))
        return false;
    if (place.count != 2 || place.operations[0].atom != DW_OP_call_frame_cfa ||
        place.operations[1].atom != DW_OP_plus_uconst)
        return place.count == 0;
    *saved_at = (int16_t)place.operations[1].number;
    return *saved_at == (int64_t)place.operations[1].number;
}

static bool make_plain(struct rule *rule, Dwarf_Frame *frame)
{
    Dwarf_Op *base;
    size_t count;
    if (dwarf_frame_cfa(frame, &base, &count) != 0 || count != 1 || base->atom != DW_OP_bregx ||
        base->number >= REGISTERS || (int32_t)base->number2 != (int64_t)base->number2)
        return false;
    rule->base_register = (uint8_t)base->number;
    rule->base_offset = (int32_t)base->number2;
    bool is_plain = find_plain_place(frame, REGISTER_PC, &rule->return_at) && rule->return_at != 0;
    for (size_t i = 0; is_plain && i < KEPT_REGISTERS; i++)
        is_plain = find_plain_place(frame, kept_registers[i], &rule->saved_at[i]);
    return is_plain;
}

static bool reads_near_code(const struct expression *expression)
{
    bool has_code_address = false;
    for (size_t i = 0; i < expression->count; i++) {
        has_code_address |= expression->operations[i].atom == DW_OP_breg0 + REGISTER_PC;
        if (has_code_address && expression->operations[i].atom == DW_OP_deref)
            return true;
    }
    return false;
}

bool rule_find(struct rule *rule, Dwarf_CFI *information, uint64_t address)
{
    Dwarf_Frame *frame;
    struct expression return_address;
    if (!information || dwarf_cfi_addrframe(information, address, &frame) != 0)
        return false;
    int column = dwarf_frame_info(frame, NULL, NULL, &rule->is_of_signal);
    bool is_known = expression_of_register(&return_address, frame, column);
    /* That is how libdw says "undefined". Without operations at all, it is "unchanged". */
    if (is_known && return_address.count == 0 && return_address.operations)
        rule->kind = RULE_OUTERMOST;
    else if (is_known && return_address.count > 0 && CPU_CAN_UNWIND)
        rule->kind = make_plain(rule, frame) ? RULE_PLAIN : RULE_GENERAL;
    else
        rule->kind = RULE_FRAME_POINTER;
    rule->is_of_stub = rule->kind == RULE_GENERAL && reads_near_code(&return_address);
    if (rule->kind == RULE_GENERAL)
        rule->general = frame;
    else
        free(frame);
    return true;
}

void rule_free(struct rule *rule)
{
    if (rule->kind == RULE_GENERAL)
        free(rule->general);
}

enum step_result stack_read(struct stack_bytes *stack, uint64_t address, uint64_t *value)
{
    if (address < stack->top)
        return STEP_LOST;
    if (stack->size < sizeof *value || address - stack->address > stack->size - sizeof *value) {
        stack->missing = address;
        return STEP_NEEDS_MORE_STACK;
    }
    memcpy(value, stack->bytes + (address - stack->address), sizeof *value);
    return STEP_TAKEN;
}

static bool apply_operator(uint8_t atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right % 64;
        return true;
    case DW_OP_shr:
        *left >>= right % 64;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

struct evaluation {
    const struct registers *registers;
    struct stack_bytes *stack;
    struct process_memory *tables; /* if the rule reads those, and not the stack */
    uint64_t base;
    uint64_t values[8];
    size_t count;
};

/* Returns false if the operation pushes no value of its own. */
static bool find_operand(const struct evaluation *state, const Dwarf_Op *operation, uint64_t *value)
{
    const uint64_t *registers = state->registers->values;
    uint8_t atom = operation->atom;
    if (atom == DW_OP_call_frame_cfa)
        *value = state->base;
    else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        *value = atom - DW_OP_lit0;
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        *value = operation->number;
    else if (atom >= DW_OP_breg0 && atom < DW_OP_breg0 + REGISTERS)
        *value = registers[atom - DW_OP_breg0] + operation->number;
    else if ((atom == DW_OP_bregx || atom == DW_OP_regx) && operation->number < REGISTERS)
        *value = registers[operation->number] + operation->number2;
    else
        return false;
    return true;
}

/* Knows what compilers, linkers and libc use for signal frames, PLT stubs and aligned stacks. */
static enum step_result evaluate(struct evaluation *state, const Dwarf_Op *operations, size_t count,
                                 uint64_t *result)
{
    enum step_result outcome = STEP_TAKEN;
    state->count = 0;
    for (const Dwarf_Op *at = operations; at != operations + count && outcome == STEP_TAKEN; at++) {
        uint64_t *top = &state->values[state->count - (state->count > 0)];
        if (state->count < COUNT_OF(state->values) &&
            find_operand(state, at, &state->values[state->count]))
            state->count++;
        else if (state->count > 0 && at->atom == DW_OP_plus_uconst)
            *top += at->number;
        else if (state->count > 0 && at->atom == DW_OP_deref && state->tables)
            outcome = process_memory_constant(state->tables, *top, top) ? STEP_TAKEN : STEP_LOST;
        else if (state->count > 0 && at->atom == DW_OP_deref)
            outcome = stack_read(state->stack, *top, top);
        else if (state->count > 1 && apply_operator(at->atom, top - 1, *top))
            state->count--;
        else if (at->atom != DW_OP_stack_value)
            outcome = STEP_LOST;
    }
    if (outcome != STEP_TAKEN || state->count == 0)
        return outcome == STEP_TAKEN ? STEP_LOST : outcome;
    *result = state->values[state->count - 1];
    return STEP_TAKEN;
}

static enum step_result restore_register(struct evaluation *state, Dwarf_Frame *frame, int number,
                                         uint64_t *value)
{
    struct expression place;
    uint64_t result;
    if (!expression_of_register(&place, frame, number) || place.count == 0)
        return STEP_TAKEN;
    uint8_t last = place.operations[place.count - 1].atom;
    enum step_result outcome = evaluate(state, place.operations, place.count, &result);
    if (outcome != STEP_TAKEN)
        return outcome;
    if (last != DW_OP_stack_value && last != DW_OP_regx)
        return stack_read(state->stack, result, value);
    *value = result;
    return STEP_TAKEN;
}

static enum step_result step_generally(struct evaluation *state, Dwarf_Frame *frame,
                                       struct registers *caller)
{
    Dwarf_Op *base;
    size_t count;
    enum step_result outcome = dwarf_frame_cfa(frame, &base, &count) == 0
                                   ? evaluate(state, base, count, &state->base)
                                   : STEP_LOST;
    caller->values[REGISTER_STACK] = state->base;
    for (int number = 0; number < REGISTERS && outcome == STEP_TAKEN; number++) {
        outcome = restore_register(state, frame, number, &caller->values[number]);
        outcome = outcome == STEP_LOST && number != REGISTER_PC ? STEP_TAKEN : outcome;
    }
    return outcome;
}

static enum step_result step_plainly(const struct rule *rule, struct stack_bytes *stack,
                                     struct registers *caller)
{
    uint64_t base = caller->values[rule->base_register] + (uint64_t)(int64_t)rule->base_offset;
    caller->values[REGISTER_STACK] = base;
    /* An epilogue has taken back what lies below the stack pointer, so such a read may fail. */
    for (size_t i = 0; i < KEPT_REGISTERS; i++)
        if (rule->saved_at[i] != 0)
            stack_read(stack, base + (uint64_t)(int64_t)rule->saved_at[i],
                       &caller->values[kept_registers[i]]);
    return stack_read(stack, base + (uint64_t)(int64_t)rule->return_at,
                      &caller->values[REGISTER_PC]);
}

enum step_result rule_step(const struct rule *rule, struct registers *registers,
                           struct stack_bytes *stack, struct process_memory *memory)
{
    if (rule->kind == RULE_PLAIN)
        return step_plainly(rule, stack, registers);
    if (rule->kind != RULE_GENERAL)
        return rule->kind == RULE_OUTERMOST ? STEP_AT_OUTERMOST : STEP_LOST;
    struct registers callee = *registers;
    struct evaluation state = {&callee, stack, .tables = rule->is_of_stub ? memory : NULL};
    return step_generally(&state, rule->general, registers);
}
