#include "region/control.h"

static uint32_t control_slot(uint32_t word)
{
    return (word >> 1) % REGION_CONTROL_SLOTS;
}

static void copy_control_state(struct region_control *to, const struct region_control *from)
{
    store_relaxed(&to->clears, load_acquire(&from->clears));
    store_relaxed(&to->changed_ticks, load_acquire(&from->changed_ticks));
    store_relaxed(&to->changed_recorded, load_acquire(&from->changed_recorded));
    store_relaxed(&to->cleared_ticks, load_acquire(&from->cleared_ticks));
    store_relaxed(&to->cleared_recorded, load_acquire(&from->cleared_recorded));
    store_relaxed(&to->cleared_os_ns, load_acquire(&from->cleared_os_ns));
    store_relaxed(&to->is_untimed, load_acquire(&from->is_untimed));
}

/* Fills a slot that is not in force, and returns the word that names it. */
static uint32_t prepare_control(struct region_live *live, const struct region_control *state,
                                bool recording)
{
    uint32_t word;
    do
        word = (fetch_and_add(&live->control_tickets, 1) + 1) << 1;
    while (word == 0 || control_slot(word) == control_slot(load_relaxed(&live->control_word)));
    copy_control_state(&live->controls[control_slot(word)], state);
    return word | (recording ? CONTROL_RECORDING : 0);
}

void control_start(struct region_live *live, struct region_moment start, bool recording)
{
    struct region_control state = {
        .changed_ticks = start.ticks, .cleared_ticks = start.ticks, .cleared_os_ns = start.os_ns};
    store_release(&live->control_word, prepare_control(live, &state, recording));
}

struct control control_read(const struct region_live *live)
{
    enum { ATTEMPTS = 100 };
    struct control control;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        control.word = load_acquire(&live->control_word);
        copy_control_state(&control.state, &live->controls[control_slot(control.word)]);
        if (load_acquire(&live->control_word) == control.word)
            break;
    }
    return control;
}

void control_apply(struct region_header *header, enum control_change change,
                   struct region_moment now, bool is_untimed)
{
    struct region_live *live = REGION_AT(region_live, header, REGION_LIVE_OFFSET);
    bool switches = change == CONTROL_ON || change == CONTROL_OFF;
    struct control old;
    uint32_t word;
    do {
        old = control_read(live);
        bool recording = switches ? change == CONTROL_ON : control_is_recording(&old);
        if (switches && recording == control_is_recording(&old))
            return;
        struct region_control state = old.state;
        state.changed_recorded = control_recorded(&old, now.ticks);
        state.changed_ticks = now.ticks;
        state.is_untimed = is_untimed;
        if (change == CONTROL_CLEAR) {
            state.clears++;
            state.cleared_ticks = now.ticks;
            state.cleared_recorded = state.changed_recorded;
            state.cleared_os_ns = now.os_ns;
        }
        word = prepare_control(live, &state, recording);
    } while (!compare_and_swap(&live->control_word, &old.word, word));
    for (size_t code = 0; change == CONTROL_CLEAR && code < COUNT_OF(header->warnings); code++)
        store_relaxed(&header->warnings[code], 0);
}

struct thread_time control_thread_time(const struct control *control,
                                       const struct region_thread *thread,
                                       const uint64_t *recorded_now)
{
    struct thread_time time = {.is_cleared =
                                   load_acquire(&thread->clears) != control->state.clears};
    uint64_t base = load_acquire(&thread->base_ticks);
    uint64_t last = load_acquire(&thread->last_ticks);
    time.origin = time.is_cleared ? last : load_acquire(&thread->origin_ticks);
    time.now = last;
    if (recorded_now) {
        time.now += ticks_since(*recorded_now - base, last);
        time.origin +=
            time.is_cleared ? ticks_since(control->state.cleared_recorded - base, last) : 0;
    }
    return time;
}
