#include "sample/stacks/unwind.h"

#include "os/os.h"

#include <stdlib.h>

enum {
    WORD = sizeof(uint64_t),
    MOST_FRAMES = 1 << 22,
    /* A frame is a seam if it crosses a multiple of this, so all walks of a stack agree on them. */
    SEAM_SPACING = 512,
    /* Far from the sample few others will join, so fewer seams are kept there. */
    FAR_FROM_SAMPLE = 64 << 10,
    FAR_SEAM_SPACING = 32 * SEAM_SPACING,
    SEAM_CONTENTS_SIZE = 128
};

/* A walk through a sample's bytes, or through the process's. */
struct climb {
    struct unwinder *unwinder;
    struct stack_part *part;
    struct stack_bytes bytes;
    struct stack_frame frame;
    struct stack_frame last_seam;
    uint64_t time_ns; /* of the sample */
    uint64_t bytes_read;
};

static bool is_seam(uint64_t top, uint64_t return_slot, uint64_t spacing)
{
    return ((top - WORD) ^ return_slot) >= spacing;
}

static uint32_t zone_of(const struct unwinder *unwinder, uint32_t point)
{
    return unwinder->modules->points.at[point].zone;
}

static uint64_t hash_inside(struct stack_bytes bytes, uint64_t top)
{
    uint64_t hash = 1;
    bytes.top = 0;
    for (uint64_t word, at = top - SEAM_CONTENTS_SIZE; at != top; at += WORD) {
        if (stack_read(&bytes, at, &word) != STEP_TAKEN)
            return 0;
        hash = hash_with(hash, word);
    }
    return hash;
}

/* The frame is the last of the part's points. */
static bool add_seam(struct climb *climb, const struct stack_frame *frame)
{
    uint64_t pid = climb->unwinder->walker.code.memory.pid;
    uint64_t function = hash_with(0, pid << 32 | zone_of(climb->unwinder, frame->point));
    struct seam seam = {hash_with(function, frame_top(frame)),
                        hash_inside(climb->bytes, frame_top(frame)), climb->part->points.count - 1};
    climb->last_seam = *frame;
    return ARRAY_APPEND(climb->part->seams, seam);
}

static bool add_point(struct climb *climb)
{
    return climb->part->points.count < MOST_FRAMES &&
           ARRAY_APPEND(climb->part->points, climb->frame.point);
}

static const struct seam *last_seam(const struct stack_part *part)
{
    return &part->seams.at[part->seams.count - 1];
}

static void note_call(struct climb *climb, const struct stack_frame *callee)
{
    struct unwinder *unwinder = climb->unwinder;
    struct return_slot found = {frame_top(&climb->frame) - WORD, 0};
    struct stack_bytes bytes = climb->bytes;
    call_check_learn(&unwinder->calls, &unwinder->walker.code, callee, &climb->frame,
                     climb->time_ns);
    stack_read(&bytes, found.slot, &found.word);
    (void)ARRAY_APPEND(unwinder->stack.returns, found);
}

/* If it needs more of the stack, it has at least one seam. */
static enum step_result climb_sample(struct climb *climb)
{
    enum step_result outcome = STEP_TAKEN;
    while (outcome == STEP_TAKEN && add_point(climb)) {
        struct stack_frame callee = climb->frame;
        outcome = walk_step(&climb->unwinder->walker, &climb->frame, &climb->bytes);
        if (outcome == STEP_TAKEN)
            note_call(climb, &callee);
        bool is_at_seam =
            outcome == STEP_TAKEN
                ? is_seam(frame_top(&callee), frame_top(&climb->frame) - WORD, SEAM_SPACING)
                : outcome == STEP_NEEDS_MORE_STACK &&
                      (is_seam(frame_top(&callee), climb->bytes.missing, SEAM_SPACING) ||
                       !callee.has_called ||
                       frame_top(&callee) - climb->bytes.address > climb->bytes.size ||
                       climb->part->seams.count == 0);
        if (is_at_seam && !add_seam(climb, &callee))
            return STEP_LOST;
    }
    return outcome == STEP_TAKEN ? STEP_LOST : outcome;
}

/* Pieces grow, since most readings soon meet a part that is known. */
static bool read_piece(struct climb *climb, uint64_t address)
{
    enum { FIRST_PIECE = 4 << 10, LARGEST_PIECE = 128 << 10 };
    struct unwinder *unwinder = climb->unwinder;
    uint64_t top = frame_top(&climb->frame);
    uint64_t from =
        address - top < FIRST_PIECE / 2 ? top - SEAM_CONTENTS_SIZE : address - FIRST_PIECE / 2;
    size_t size = smaller_of(FIRST_PIECE + 4 * climb->bytes_read, LARGEST_PIECE);
    if (!ARRAY_FILL(unwinder->read_bytes, LARGEST_PIECE))
        return false;
    size = process_memory_read(&unwinder->walker.code.memory, from, unwinder->read_bytes.at, size);
    climb->bytes = (struct stack_bytes){from, unwinder->read_bytes.at, size, 0, 0};
    climb->bytes_read += size;
    return address + WORD <= from + size;
}

static enum step_result step_in_process(struct climb *climb)
{
    enum { MOST_PIECES_FOR_A_FRAME = 2 };
    struct walker *walker = &climb->unwinder->walker;
    enum step_result outcome = walk_step(walker, &climb->frame, &climb->bytes);
    for (int i = 0; outcome == STEP_NEEDS_MORE_STACK && i < MOST_PIECES_FOR_A_FRAME &&
                    read_piece(climb, climb->bytes.missing);
         i++)
        outcome = walk_step(walker, &climb->frame, &climb->bytes);
    return outcome;
}

/* The function at the seam must still be there, though it may be making another call by now. */
static bool is_seam_in_process(struct climb *climb, struct stack_bytes sampled)
{
    uint64_t slot = frame_top(&climb->frame) - WORD;
    uint64_t then;
    uint64_t now;
    sampled.top = 0;
    if (!read_piece(climb, slot + WORD) || stack_read(&climb->bytes, slot, &now) != STEP_TAKEN)
        return false;
    return !climb->frame.has_called || stack_read(&sampled, slot, &then) != STEP_TAKEN ||
           now == then ||
           code_zone_at(&climb->unwinder->walker.code, now - 1) ==
               zone_of(climb->unwinder, climb->frame.point);
}

/*
 * Goes on to the first function, or to a seam that was seen since `since_ns`. The thread may have
 * returned from these frames and written over some of them, so each call is checked.
 */
static bool climb_process(struct climb *climb, uint64_t since_ns, struct outer_stack *outside)
{
    struct unwinder *unwinder = climb->unwinder;
    uint64_t start = frame_top(&climb->frame);
    if (!add_point(climb) || !add_seam(climb, &climb->frame))
        return false;
    for (struct outer_stack met;;) {
        struct stack_frame callee = climb->frame;
        enum step_result outcome = step_in_process(climb);
        if (outcome != STEP_TAKEN)
            return outcome == STEP_AT_OUTERMOST;
        if (!call_check_passes(&unwinder->calls, &unwinder->walker.code, &callee, &climb->frame,
                               climb->time_ns))
            return false;
        if (climb->part->points.count > 1 &&
            is_seam(frame_top(&callee), frame_top(&climb->frame) - WORD,
                    frame_top(&callee) - start < FAR_FROM_SAMPLE ? SEAM_SPACING
                                                                 : FAR_SEAM_SPACING)) {
            if (!add_seam(climb, &callee))
                return false;
            if (outer_stacks_recall(&unwinder->known, last_seam(climb->part), since_ns, &met) &&
                met.seen_ns >= since_ns) {
                *outside = met;
                return true;
            }
        }
        if (!add_point(climb))
            return false;
    }
}

/* Brings what is known of the sample's last seam up to date, as far as there is time for it. */
static void read_process(const struct climb *sampled, uint64_t time_ns, bool is_known)
{
    enum {
        REST_FOR_READING_NS = 50000,
        REST_FOR_FRAME_NS = 400,
        REST_FOR_BYTE_NS = 1,
        MOST_SAVED_UP_NS = 50000000,
        MOST_OWED_NS = 500000000
    };
    struct unwinder *unwinder = sampled->unwinder;
    uint64_t now_ns = os_now_ns();
    bool is_resting = unwinder->rests_until_ns > now_ns;
    if (is_resting && (is_known || unwinder->rests_until_ns - now_ns > MOST_OWED_NS))
        return;
    struct climb climb = {unwinder, &unwinder->read, .frame = sampled->last_seam,
                          .time_ns = time_ns};
    struct outer_stack outside = {now_ns, NO_INDEX, false};
    /* Memory that has been cleared since must not pass for the end of a fiber's stack. */
    climb.frame.follows_guess = true;
    climb.part->points.count = climb.part->seams.count = 0;
    uint64_t since_ns = is_resting ? ticks_since(time_ns, MOST_OWED_NS) : time_ns;
    if (is_seam_in_process(&climb, sampled->bytes) && climb_process(&climb, since_ns, &outside))
        outer_stacks_remember(&unwinder->known, climb.part, outside);
    unwinder->rests_until_ns =
        larger_of(unwinder->rests_until_ns, ticks_since(now_ns, MOST_SAVED_UP_NS)) +
        REST_FOR_READING_NS + (uint64_t)climb.part->points.count * REST_FOR_FRAME_NS +
        climb.bytes_read * REST_FOR_BYTE_NS;
}

/* The sample's own frames beyond the seam must be among those that were seen there. */
static bool agrees_with_sample(const struct unwinder *unwinder, uint32_t outside)
{
    const struct stack_part *part = &unwinder->sampled;
    const struct outer_node *nodes = unwinder->known.nodes.at;
    for (uint32_t i = last_seam(part)->depth + 1; i < part->points.count; i++) {
        uint32_t zone = zone_of(unwinder, part->points.at[i]);
        uint32_t node = outside;
        while (node != NO_INDEX && zone_of(unwinder, nodes[node].point) != zone)
            node = nodes[node].caller;
        if (node == NO_INDEX)
            return false;
    }
    return true;
}

static bool recall(const struct unwinder *unwinder, uint64_t time_ns, struct outer_stack *outside)
{
    return outer_stacks_recall(&unwinder->known, last_seam(&unwinder->sampled), time_ns, outside) &&
           agrees_with_sample(unwinder, outside->node);
}

static bool join(const struct climb *sampled, uint64_t time_ns, struct outer_stack *outside)
{
    struct unwinder *unwinder = sampled->unwinder;
    bool is_known = recall(unwinder, time_ns, outside);
    /* Of a look before the sample and one now, the nearer is the likelier to be right. */
    if (!is_known || (outside->seen_ns < time_ns &&
                      time_ns - outside->seen_ns > ticks_since(os_now_ns(), time_ns))) {
        read_process(sampled, time_ns, is_known);
        is_known = recall(unwinder, time_ns, outside);
    }
    if (is_known) {
        unwinder->sampled.points.count = last_seam(&unwinder->sampled)->depth + 1;
        unwinder->sampled.seams.count--;
    }
    return is_known;
}

static void follow_registers(struct unwinder *unwinder, const struct sample *sample)
{
    struct call_stack *stack = &unwinder->stack;
    struct stack_part *part = &unwinder->sampled;
    struct climb climb = {unwinder, part,
                          .bytes = {sample->registers.values[REGISTER_STACK], sample->stack,
                                    sample->stack_size, 0, 0},
                          .time_ns = sample->time_ns};
    struct outer_stack outside = {sample->time_ns, NO_INDEX, false};
    part->points.count = part->seams.count = 0;
    outer_stacks_limit(&unwinder->known);
    if (!walk_start(&unwinder->walker, &climb.frame, &sample->registers))
        return;
    climb.frame.may_lack_frame_pointer = sample->has_few_registers;
    enum step_result outcome = climb_sample(&climb);
    stack->is_joined = outcome == STEP_NEEDS_MORE_STACK && join(&climb, sample->time_ns, &outside);
    stack->is_whole = stack->is_joined || outcome == STEP_AT_OUTERMOST;
    /* Contents keep changing and fill memory, which is wasted until some stack is deep. */
    unwinder->has_met_deep_stack |= outcome == STEP_NEEDS_MORE_STACK;
    for (uint32_t i = 0; !unwinder->has_met_deep_stack && i < part->seams.count; i++)
        part->seams.at[i].contents = 0;
    /* Deeper samples can be joined to this one where the process cannot be read. */
    if (stack->is_whole && outside.seen_ns <= sample->time_ns)
        outer_stacks_remember(&unwinder->known, part, outside);
    for (uint32_t i = 0; i < part->points.count; i++)
        stack->is_whole &= ARRAY_APPEND(stack->points, part->points.at[i]);
    for (uint32_t node = stack->is_joined ? outside.node : NO_INDEX; node != NO_INDEX;
         node = unwinder->known.nodes.at[node].caller)
        stack->is_whole &= ARRAY_APPEND(stack->points, unwinder->known.nodes.at[node].point);
}

/* The kernel does not say why its chain ends, so only the code there can. */
static void follow_chain(struct unwinder *unwinder, const struct sample *sample)
{
    for (size_t i = 0; i < sample->chain_length && !unwinder->stack.is_whole; i++) {
        uint32_t point = code_point_at(&unwinder->walker.code, sample->chain[i] - (i > 0));
        if (point == NO_INDEX || !ARRAY_APPEND(unwinder->stack.points, point))
            return;
        unwinder->stack.is_whole = unwinder->modules->points.at[point].rule.kind == RULE_OUTERMOST;
    }
}

void unwind(struct unwinder *unwinder, const struct sample *sample, const address_space *space)
{
    unwinder->walker.code.modules = unwinder->modules;
    code_reader_start(&unwinder->walker.code, space, sample->pid, sample->tid);
    unwinder->stack.points.count = unwinder->stack.returns.count = 0;
    unwinder->stack.is_whole = unwinder->stack.is_joined = false;
    (sample->has_registers ? follow_registers : follow_chain)(unwinder, sample);
    /* In exec and at its end, a thread runs in the kernel with no program above it. */
    unwinder->stack.is_whole |= unwinder->stack.points.count == 0 && sample->user_ns == 0;
}

void unwinder_free(struct unwinder *unwinder)
{
    free(unwinder->stack.points.at);
    free(unwinder->stack.returns.at);
    free(unwinder->sampled.points.at);
    free(unwinder->sampled.seams.at);
    free(unwinder->read.points.at);
    free(unwinder->read.seams.at);
    free(unwinder->read_bytes.at);
    outer_stacks_free(&unwinder->known);
    call_check_free(&unwinder->calls);
    walker_free(&unwinder->walker);
}
