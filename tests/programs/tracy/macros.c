/* Every macro of TracyC.h, and the functions behind them, in C or in C++. */
#include <tracy/TracyC.h>

#include "clock.h"

#include <stdio.h>
#include <stdlib.h>

/* Tracy 0.13 lacks some of the macros. */
#ifdef TracyCZoneTextF
#define IF_LATEST(...) __VA_ARGS__
#else
#define IF_LATEST(...)
#endif

// clang-format off
static void plain(void) { TracyCZone(zone, 1) pass(1); TracyCZoneEnd(zone) }
static void colored(void) { TracyCZoneC(zone, 0xff, 1); pass(2); TracyCZoneEnd(zone); }
static void deep(void) { TracyCZoneS(zone, 8, 1); pass(3); TracyCZoneEnd(zone); }
static void both(void) { TracyCZoneCS(zone, 0xff, 8, 1); pass(4); TracyCZoneEnd(zone); }
static void null_name(void) { TracyCZoneN(zone, NULL, 1); pass(5); TracyCZoneEnd(zone); }

static void zones(void)
{
    plain(), colored(), deep(), both(), null_name();
    TracyCZoneN(first, "first", 1); pass(1);
    TracyCZoneNC(second, "second", 0xff, 1); pass(2);
    TracyCZoneNS(third, "third", 8, 1); pass(3);
    TracyCZoneNCS(fourth, "fourth", 0xff, 8, 1); pass(4);
    TracyCZoneEnd(fourth); TracyCZoneEnd(third); TracyCZoneEnd(second); TracyCZoneEnd(first);
}
// clang-format on

static void labels(void)
{
    TracyCZoneN(zone, "label", 1);
    TracyCZoneName(zone, "name and more", 4);
    TracyCZoneText(zone, "text and more", 4);
    IF_LATEST(TracyCZoneNameF(zone, "%s", "formatted name"); TracyCZoneTextF(zone, "item %d", 7);)
    TracyCZoneValue(zone, 42);
    TracyCZoneColor(zone, 0xff);
    TracyCZoneN(never, "never", 0);
    TracyCZoneText(never, "lost", 4);
    TracyCZoneValue(never, 1);
    TracyCZoneEnd(never);
    pass(2000);
    TracyCZoneEnd(zone);
}

static void frames(void)
{
    TracyCPlotConfig("bodies", TracyPlotFormatNumber, 0, 1, 0);
    for (unsigned i = 1; i <= 3; i++) {
        pass(100000);
        TracyCFrameMarkStart("audio");
        TracyCZoneN(zone, "mix", 1);
        pass(100 * i);
        TracyCZoneEnd(zone);
        TracyCFrameMarkEnd("audio");
        TracyCPlotI("bodies", i * 10);
        TracyCPlotF("load", 0.25F);
        TracyCPlot("load", 0.5);
        TracyCFrameImage("sixty-four bytes, which are four rows of four pixels of an image", 4, 4,
                         0, 0);
        if (i == 2) {
            TracyCFrameMarkNamed("physics");
        } else {
            TracyCFrameMark;
        }
    }
}

static void messages(void)
{
    TracyCMessage("1 and more", 1);
    TracyCMessageC("2", 1, 0xff);
    TracyCMessageS("3", 1, 8);
    TracyCMessageCS("4", 1, 0xff, 8);
    TracyCMessageL("5");
    TracyCMessageLC("6", 0xff);
    TracyCMessageLS("7", 8);
    TracyCMessageLCS("8", 0xff, 8);
    TracyCAppInfo("9", 1);
}

static void fibers(void)
{
    TracyCFiberEnter("loader");
    TracyCZoneN(load, "load", 1);
    pass(50);
    TracyCFiberEnter("saver");
    TracyCZoneN(save, "save", 1);
    pass(500);
    TracyCFiberEnter("loader");
    pass(5);
    TracyCZoneEnd(load);
    TracyCFiberEnter("saver");
    TracyCZoneEnd(save);
    TracyCFiberLeave;
}

/* Each block's size is a bit of its own, and only the first of each kind is kept. */
static void allocations(void)
{
    static char arena[16];
    TracyCAlloc(arena, 1);
    TracyCAllocS(arena + 1, 2, 8);
    TracyCSecureAlloc(arena + 2, 4);
    TracyCSecureAllocS(arena + 3, 8, 8);
    TracyCAlloc(arena + 4, 16);
    TracyCFree(arena + 1);
    TracyCFreeS(arena + 2, 8);
    TracyCSecureFree(arena + 3);
    TracyCSecureFreeS(arena + 4, 8);

    TracyCAllocN(arena, 32, "pool");
    TracyCAllocNS(arena + 1, 64, 8, "pool");
    TracyCSecureAllocN(arena + 2, 128, "pool");
    TracyCSecureAllocNS(arena + 3, 256, 8, "pool");
    TracyCAllocN(arena + 4, 512, "pool");
    TracyCFreeN(arena + 1, "pool");
    TracyCFreeNS(arena + 2, 8, "pool");
    TracyCSecureFreeN(arena + 3, "pool");
    TracyCSecureFreeNS(arena + 4, 8, "pool");

    TracyCMemoryDiscard("empty");
    TracyCSecureMemoryDiscard("empty");
    IF_LATEST(TracyCMemoryDiscardS("empty", 8); TracyCSecureMemoryDiscardS("empty", 8);)

    /* lapse has seen this one already. */
    void *block = malloc(1024);
    TracyCAlloc(block, 1024);
    TracyCFree(block);
    free(block);
    (void)arena;
}

#ifdef TRACY_ENABLE

static void locks(void)
{
    TracyCLockCtx lock;
    TracyCLockAnnounce(lock);
    TracyCLockCustomName(lock, "mine", 4);
    TracyCLockBeforeLock(lock);
    TracyCLockAfterLock(lock);
    TracyCLockMark(lock);
    TracyCLockAfterUnlock(lock);
    TracyCLockAfterTryLock(lock, 0);
    TracyCLockTerminate(lock);
#ifdef TracyCSharedLockAnnounce
    TracyCSharedLockCtx shared;
    TracyCSharedLockAnnounce(shared);
    TracyCSharedLockCustomName(shared, "mine", 4);
    TracyCSharedLockBeforeLock(shared);
    TracyCSharedLockAfterLock(shared);
    TracyCSharedLockMark(shared);
    TracyCSharedLockAfterUnlock(shared);
    TracyCSharedLockAfterTryLock(shared, 0);
    TracyCSharedLockBeforeSharedLock(shared);
    TracyCSharedLockAfterSharedLock(shared);
    TracyCSharedLockAfterSharedUnlock(shared);
    TracyCSharedLockAfterTrySharedLock(shared, 0);
    TracyCSharedLockTerminate(shared);
#endif
}

static TracyCZoneCtx begin_request(int is_wanted)
{
    TracyCZoneN(zone, "request", is_wanted);
    return zone;
}

static void end_request(TracyCZoneCtx zone)
{
    TracyCZoneEnd(zone);
}

static void passed_contexts(void)
{
    TracyCZoneN(server, "server", 1);
    for (int i = 0; i < 4; i++) {
        TracyCZoneCtx zone = begin_request(i & 2);
        pass(10);
        end_request(zone);
    }
    TracyCZoneEnd(server);
}

static void run_script(const char *file, uint32_t line, uint64_t ns)
{
    TracyCZoneCtx zone =
        ___tracy_emit_zone_begin_alloc(___tracy_alloc_srcloc(line, file, 5, "update()", 6, 0), 1);
    pass(ns);
    ___tracy_emit_zone_end(zone);
}

/* As a binding for another language would. */
static void functions(void)
{
    static const struct ___tracy_source_location_data place = {"bound", "f", "binding.c", 3, 0};
    TracyCZoneCtx outer = ___tracy_emit_zone_begin(&place, 1);
    TracyCZoneCtx off = ___tracy_emit_zone_begin_callstack(&place, 8, 0);
    TracyCZoneCtx inner = ___tracy_emit_zone_begin_alloc_callstack(
        ___tracy_alloc_srcloc_name(9, "c.lua", 5, "f", 1, "label and more", 5, 0), 8, 1);
    ___tracy_emit_zone_name(inner, "a", 1);
    ___tracy_emit_zone_text(inner, "b", 1);
    ___tracy_emit_zone_value(inner, UINT64_MAX);
    pass(1000);
    ___tracy_emit_zone_end(inner);
    ___tracy_emit_zone_end(off);
    ___tracy_emit_zone_end(outer);
    run_script("a.lua", 1, 60);
    run_script("b.lua", 1, 7);
    run_script("a.lua and more", 1, 60);
}

#endif

int main(void)
{
    TracyCSetThreadName("game");
    if (TracyCBeginSamplingProfiling())
        TracyCEndSamplingProfiling();
    frames();
    zones();
    labels();
    messages();
    fibers();
    allocations();
#ifdef TRACY_ENABLE
    locks();
    passed_contexts();
    functions();
#endif
    printf("%d %d\n", TracyCIsStarted, TracyCIsConnected);
    return 0;
}
