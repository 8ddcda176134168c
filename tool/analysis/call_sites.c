#include "analysis/call_sites.h"

#include "text/prefix.h"

#include <string.h>

static bool begins_with_any(const char *text, const char *const *starts)
{
    while (*starts && !begins_with(text, *starts))
        starts++;
    return *starts != NULL;
}

/* By name too, for templates and for static programs. */
bool call_site_is_plumbing(const struct profile *profile, uint32_t zone)
{
    static const char *const names[] = {"(", "__", "_start", "std::", "pthread_", "futex_", NULL};
    static const char *const binaries[] = {"libc.so", "libpthread", "libstdc++",
                                           "libc++",  "libgcc_s",   "ld-linux",
                                           "ld-musl", "[",          NULL};
    uint32_t module = profile->zones.at[zone].module;
    return begins_with_any(profile_zone_name(profile, zone).bytes, names) ||
           (module != NO_INDEX &&
            begins_with_any(basename(profile->texts.at[module].bytes), binaries));
}

uint32_t call_site_own_step(const struct profile *profile, const struct profile_thread *thread,
                            uint32_t step)
{
    uint32_t own = step;
    while (own != 0 && call_site_is_plumbing(profile, thread->steps.at[own].zone))
        own = thread->steps.at[own].from;
    return own != 0 ? own : step;
}

struct call_site call_site_of_step(const struct profile *profile,
                                   const struct profile_thread *thread, uint32_t step, size_t count)
{
    struct call_site site;
    memset(&site, 0xff, sizeof site);
    size_t named = 0;
    uint32_t outermost_template = NO_INDEX;
    for (; step != 0 && named < count; step = thread->steps.at[step].from) {
        uint32_t zone = thread->steps.at[step].zone;
        if (thread->steps.at[step].flags & STEP_INLINED)
            continue;
        if (named == 0 || !call_site_is_plumbing(profile, zone))
            site.zones[named++] = zone;
        else if (begins_with(profile_zone_name(profile, zone).bytes, "std::"))
            outermost_template = zone;
    }
    /* A std::thread's lambda is inlined into one. */
    if (named == 1 && count > 1 && call_site_is_plumbing(profile, site.zones[0]))
        site.zones[1] = outermost_template;
    return site;
}

bool site_sums_add(struct site_sums *sums, struct site_sum more)
{
    uint32_t *index = index_map_slot(
        &sums->by_site, hash_bytes(more.kind, (const char *)&more.site, sizeof more.site));
    if (!ARRAY_APPEND_IF_NEW(sums->list, index, (struct site_sum){0, more.kind, more.site}))
        return false;
    sums->list.at[*index].figure = saturating_sum(sums->list.at[*index].figure, more.figure);
    return true;
}

static int by_kind_and_figure(const void *left, const void *right)
{
    const struct site_sum *a = left;
    const struct site_sum *b = right;
    int order = a->kind != b->kind ? compare_numbers(a->kind, b->kind)
                                   : compare_numbers(b->figure, a->figure);
    return order ? order : memcmp(&a->site, &b->site, sizeof a->site);
}

void site_sums_finish(struct site_sums *sums)
{
    index_map_free(&sums->by_site);
    ARRAY_SORT(sums->list, by_kind_and_figure);
}
