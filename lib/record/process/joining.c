#include "record/process/joining.h"

#include "record/names/names.h"
#include "record/state/rate.h"

#include <stdio.h>

static struct anchor *this_anchor;

#if defined(__linux__) && defined(__x86_64__)
/* The sampler's agent looks for this note, and leaves a program that has it to its zones. */
__asm__(".pushsection .note.lapse, \"a\", @note\n"
        "    .balign 4\n"
        "    .long 12, 0, 1\n"
        "    .asciz \"lapse zones\"\n"
        ".popsection");
#endif

void anchor_mark_start(struct anchor *anchor)
{
    /* The clock is not chosen yet, but the OS's time and the counter's cover every built-in one. */
    struct clock clock = anchor->clock;
    if (clock.kind != CLOCK_KIND_SUPPLIED)
        clock.kind = anchor->counter_is_usable ? CLOCK_KIND_COUNTER : CLOCK_KIND_OS;
    os_learn_clock_shift();
    anchor->start = clock_moment(&clock);
}

static bool fill_anchor(struct anchor *anchor)
{
    struct unforked *unforked = os_private_memory(sizeof *unforked);
    if (!unforked)
        return false;
    os_wipe_on_fork(unforked, sizeof *unforked);
    unforked->pid = os_pid();
    anchor->unforked = unforked;
    anchor->counter_is_usable = clock_counter_is_usable();
    anchor->loaded_ns = os_now_ns();
    anchor_mark_start(anchor);
    settings_init(&anchor->settings);
    return names_init(anchor);
}

struct anchor *anchor_get(void)
{
    struct anchor *known = load_acquire(&this_anchor);
    if (known)
        return known;
    char name[32];
    snprintf(name, sizeof name, "lapse-anchor-%u", ANCHOR_VERSION);
    struct anchor *found = os_find_named_memory(name, NULL);
    struct anchor *made = found ? NULL : os_create_named_memory(name, sizeof *made);
    /* A zone in the host's own mmap may have had another copy make one meanwhile. */
    if (made && (found = os_find_named_memory(name, made)) && !load_acquire(&found->overflow))
        found = NULL;
    if (found) {
        if (made)
            os_release_named_memory(made, sizeof *made);
        /* Its maker may still be at work on another thread. */
        if (!load_acquire(&found->overflow))
            return NULL;
        store_relaxed(&found->is_shared, true);
        return compare_and_swap(&this_anchor, &known, found) ? found : known;
    }
    if (!made)
        return NULL;
    if (fill_anchor(made) && (compare_and_swap(&this_anchor, &known, made) || known == made))
        return made;
    os_release_named_memory(made, sizeof *made);
    return known;
}

struct anchor *anchor_if_joined(void)
{
    return load_acquire(&this_anchor);
}

void anchor_control(struct anchor *anchor, enum control_change change)
{
    control_apply(region_header(&anchor->region), change, rate_moment_now(anchor), false);
    /* With the tick clock, threads watch only the tick. */
    if (anchor->clock.tick_ns)
        fetch_and_add(anchor->clock.tick_ns, 1);
}
