#include "sample/stacks/call_check.h"

#include "sample/code/machine_code.h"

#include <stdlib.h>

/* What is known of a call: these flags, and a verdict in the bits below them. */
enum { WAS_JUDGED = 1 << 8, WAS_SAMPLED = 1 << 9 };

static uint32_t *find_call(struct call_check *check, uint32_t caller_point, uint32_t callee_zone)
{
    uint32_t *known = index_map_slot(&check->calls, (uint64_t)caller_point << 32 | callee_zone);
    if (known && *known == NO_INDEX)
        *known = 0;
    return known && ARRAY_FILL(check->sampled_ns, caller_point + 1) ? known : NULL;
}

void call_check_learn(struct call_check *check, struct code_reader *code,
                      const struct stack_frame *callee, const struct stack_frame *caller,
                      uint64_t time_ns)
{
    uint32_t *known = find_call(check, caller->point, code->modules->points.at[callee->point].zone);
    if (known) {
        *known |= WAS_SAMPLED;
        check->sampled_ns.at[caller->point] = time_ns;
    }
}

bool call_check_passes(struct call_check *check, struct code_reader *code,
                       const struct stack_frame *callee, const struct stack_frame *caller,
                       uint64_t time_ns)
{
    enum { LATELY_NS = 250000000 };
    if (!caller->has_called || caller->role != ROLE_ORDINARY)
        return true;
    uint32_t zone = code->modules->points.at[callee->point].zone;
    uint32_t *known = find_call(check, caller->point, zone);
    if (!known || !ARRAY_FILL(check->is_called_directly, zone + 1))
        return false;
    /* Generated code is changed while it runs, so it proves nothing. */
    if (!(*known & WAS_JUDGED))
        *known |=
            WAS_JUDGED | (code_is_in_file(code, frame_address(caller))
                              ? machine_judge_call(code, caller->registers.values[REGISTER_PC],
                                                   frame_address(callee))
                              : CALL_POSSIBLE);
    enum call_verdict verdict = *known % WAS_JUDGED;
    check->is_called_directly.at[zone] |= verdict == CALL_CERTAIN;
    if (verdict == CALL_CERTAIN || (*known & WAS_SAMPLED))
        return true;
    /* A call by pointer may lead anywhere. But if samples show it going elsewhere, and the callee
     * has callers of its own, then its return address has more likely replaced theirs. */
    uint64_t sampled_ns = check->sampled_ns.at[caller->point];
    return verdict == CALL_POSSIBLE && !(check->is_called_directly.at[zone] && sampled_ns != 0 &&
                                         time_ns < sampled_ns + LATELY_NS);
}

void call_check_free(struct call_check *check)
{
    index_map_free(&check->calls);
    free(check->sampled_ns.at);
    free(check->is_called_directly.at);
}
