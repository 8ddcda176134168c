#include "formats/chrome_events.h"

#include <fnmatch.h>
#include <math.h>

#define NS_PER_US 1000.0

/* Above every id that Linux gives. */
enum { FIRST_SPARE_ID = 1 << 22 };

/* Chrome takes an event of such a name for one of its own, and then fails to load the trace. */
static const char *const names_of_chrome[] = {
    "@(Paint|PaintImage|InvalidateLayout|LayoutShift|SetLayerTreeId|ScheduleStyleRecalculation)",
    "@(ParseHTML|ParseAuthorStyleSheet|Style*InvalidationTracking|DOMStats|CpuProfile)",
    "@(Timer@(Install|Fire)|@(Request|Fire)IdleCallback|@(Schedule|Run|Abort)PostTaskCallback)",
    "WebSocket@(Create|Destroy|Send|Receive|SendHandshakeRequest|ReceiveHandshakeResponse)",
    "Resource@(?(Will)SendRequest|ReceiveResponse|ReceivedData|Finish|MarkAsCached|ChangePriority)",
    "@(Mark@(Load|DOMContent)|first?(Contentful)Paint|largestContentfulPaint::Candidate)",
    "@(SoftNavigationStart|SyntheticNetworkRequest|PreloadRenderBlockingStatusChange)",
    "@(Tracing@(StartedIn@(Page|Browser)|SessionIdForWorker)|@(thread|process)_name)",
    "@(RenderFrameHostImpl::DidCommitSameDocumentNavigation|PaintTimingVisualizer::Viewport)",
};

void chrome_print_label(FILE *to, const char *label)
{
    bool is_taken = false;
    for (size_t i = 0; i < COUNT_OF(names_of_chrome); i++)
        is_taken |= fnmatch(names_of_chrome[i], label, FNM_EXTMATCH) == 0;
    fprintf(to, "%s%s", label, is_taken ? "'" : "");
}

uint32_t chrome_take_id(struct id_pool *pool, uint32_t wanted)
{
    uint32_t *slot =
        wanted > 0 && wanted < FIRST_SPARE_ID ? index_map_slot(&pool->taken, wanted) : NULL;
    if (!slot || *slot != NO_INDEX)
        return FIRST_SPARE_ID + pool->spares_used++;
    *slot = wanted;
    return wanted;
}

double chrome_us(uint64_t ns)
{
    return (double)ns / NS_PER_US;
}

void chrome_open_event(struct chrome *chrome, const char *phase, const char *category,
                       const char *name, uint64_t start, const double *duration_us)
{
    struct json *json = &chrome->json;
    json_open_object(json, NULL);
    json_string(json, "ph", phase);
    json_string(json, "cat", category);
    json_string(json, "name", name);
    json_number(json, "pid", chrome->pid);
    json_number(json, "tid", chrome->tid);
    json_real(json, "ts", chrome_us(start));
    if (duration_us)
        json_real(json, "dur", *duration_us);
    /* An instant's scope: its thread. */
    if (phase[0] == 'i')
        json_string(json, "s", "t");
    json_open_object(json, "args");
}

void chrome_close_event(struct chrome *chrome)
{
    json_close_object(&chrome->json);
    json_close_object(&chrome->json);
}

void chrome_write_name(struct chrome *chrome, const char *kind, char *name)
{
    chrome_open_event(chrome, "M", "__metadata", kind, 0, NULL);
    json_take_string(&chrome->json, "name", name);
    chrome_close_event(chrome);
}

/* Chrome adds start and duration as doubles, and drops an event that the rounding puts past its
 * parent's end, or before its sibling's. So the sum must never be rounded up. */
double chrome_duration(uint64_t start, uint64_t end, double parent_end_us)
{
    double start_us = chrome_us(start);
    double end_us = fmin(chrome_us(end), parent_end_us);
    double duration_us = chrome_us(end - start);
    if (start_us + duration_us > end_us)
        duration_us = fmax(end_us - start_us, 0);
    while (duration_us > 0 && start_us + duration_us > end_us)
        duration_us = nextafter(duration_us, 0);
    return duration_us;
}

void chrome_open_slice(struct chrome *chrome, const char *category, const char *name,
                       uint64_t start, uint64_t end)
{
    double duration_us = chrome_duration(start, end, INFINITY);
    chrome_open_event(chrome, "X", category, name, start, &duration_us);
}

char *chrome_name_of_thread(const struct chrome *chrome, const struct profile_thread *thread)
{
    struct text name = chrome->profile->texts.at[thread->name];
    return !thread->is_fiber && thread->thread_count == 1 && name.length > 0
               ? safe_text(name, KEEP_NO_CONTROLS)
               : label_of_thread(chrome->profile, thread);
}

void chrome_begin_track(struct chrome *chrome, const struct profile_thread *thread, char *title)
{
    bool keeps_id = thread && !thread->is_fiber && thread->thread_count == 1;
    uint32_t *tid = index_map_slot(&chrome->tids_by_thread, (uintptr_t)thread);
    chrome->tid = chrome_take_id(&chrome->tids, keeps_id ? thread->tid : 0);
    chrome->json.failed |= !tid;
    if (tid)
        *tid = chrome->tid;
    chrome_write_name(chrome, "thread_name", title);
}

void chrome_go_to_thread(struct chrome *chrome, const struct profile_thread *thread)
{
    chrome->tid = index_map_get(&chrome->tids_by_thread, (uintptr_t)thread);
    if (chrome->tid == NO_INDEX)
        chrome_begin_track(chrome, thread, chrome_name_of_thread(chrome, thread));
}
