/* Every macro of Tracy.hpp. The test knows what each should record. */
#include <tracy/Tracy.hpp>

#include "clock.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace game
{

struct World {
    static void step()
    {
        ZoneScoped;
        pass(1);
        for (int i = 0; i < 3; i++) {
            ZoneScopedN("body");
            pass(10);
        }
    }
};

} // namespace game

// clang-format off
static void colored() { ZoneScopedC(tracy::Color::Tomato) pass(2); }
static void deep() { ZoneScopedS(8); pass(3); }
static void colored_and_deep() { ZoneScopedCS(0xff0000, 8); pass(4); }
static void named() { ZoneNamed(zone, true); pass(5); }
static void named_colored() { ZoneNamedC(zone, tracy::Color::Gray50, true); pass(6); }
static void named_deep() { ZoneNamedS(zone, 8, true); pass(7); }
static void named_colored_and_deep() { ZoneNamedCS(zone, 0xff0000, 8, true); pass(8); }
static void transient() { ZoneTransient(zone, true); pass(9); }
static void transient_deep() { ZoneTransientS(zone, 8, true); pass(10); }
static void null_name() { ZoneScopedN(nullptr); pass(11); }

static void zones()
{
    game::World::step();
    for (auto function : {colored, deep, colored_and_deep, named, named_colored, named_deep,
                          named_colored_and_deep, transient, transient_deep, null_name})
        function();
    { ZoneScopedNC("NC", tracy::Color::Aqua); pass(12); }
    { ZoneScopedNS("NS", 8); pass(13); }
    { ZoneScopedNCS("NCS", 0xff0000, 8); pass(14); }

    ZoneNamedN(first, "first", true); pass(1);
    ZoneNamedNC(second, "second", 0xff0000, true); pass(2);
    ZoneNamedNS(third, "third", 8, true); pass(3);
    ZoneNamedNCS(fourth, "fourth", 0xff0000, 8, true); pass(4);
}
// clang-format on

static void names_made_at_run_time()
{
    for (int i = 0; i < 3; i++) {
        char name[16];
        std::snprintf(name, sizeof name, "job %d", i % 2);
        ZoneTransientN(outer, name, true);
        name[0] = 'm';
        ZoneTransientNS(middle, name, 8, true);
        name[0] = 'r';
#ifdef TRACY_ENABLE
        ZoneTransientNC(inner, name, 0xff0000, true);
#endif
        pass(100);
    }
}

static void inactive_zones()
{
    ZoneScopedN("filter");
    for (int i = 0; i < 4; i++) {
        ZoneNamedN(some, "sometimes", i == 1);
        ZoneTransientN(never, "never", false);
        ZoneTextV(never, "lost", 4);
        ZoneValueV(never, 1);
        pass(ZoneIsActive && ZoneIsActiveV(some) && !ZoneIsActiveV(never) ? 1000 : 1);
    }
}

static void labels()
{
    {
        ZoneScopedN("label");
        ZoneName("name and more", 4);
        ZoneText("text and more", 4);
        ZoneNameF("%s", "formatted name");
        ZoneTextF("item %d", 7);
        ZoneValue(42);
        ZoneColor(tracy::Color::Red);
        pass(2000);
    }
    ZoneNamedN(zone, "label", true);
    ZoneNameV(zone, "a", 1);
    ZoneTextV(zone, "b", 1);
    ZoneNameVF(zone, "%c", 'c');
    ZoneTextVF(zone, "%0500d", 0);
    ZoneValueV(zone, UINT64_MAX);
    ZoneColorV(zone, 0xff0000);
    pass(1000);
}

static void thrown()
{
    try {
        ZoneScopedN("throws");
        pass(20);
        throw 1;
    } catch (int) {
        pass(1);
    }
}

/* As the wrappers that programs write for themselves. */
static void zones_without_macros()
{
#ifdef TRACY_ENABLE
    static const tracy::SourceLocationData place = {nullptr, "wrapped", "wrapper.cpp", 7, 0};
    tracy::ScopedZone *on_heap = new tracy::ScopedZone(&place);
    pass(30);
    {
        tracy::ScopedZone off(&place, 0, false);
        tracy::ScopedZone TracyConcat(zone, TracyLine)(TracyLine, TracyFile, std::strlen(TracyFile),
                                                       TracyFunction, std::strlen(TracyFunction),
                                                       "sized name", 5, 0, true);
        pass(40);
    }
    delete on_heap;
#endif
}

static void frames()
{
    static const char *const audio = "audio";
    static const uint32_t pixels[16] = {0};
    TracyPlotConfig("bodies", tracy::PlotFormatType::Number, false, true, 0);
    for (unsigned i = 1; i <= 3; i++) {
        pass(100000);
        FrameMarkStart(audio);
        {
            ZoneScopedN("mix");
            pass(100 * i);
        }
        FrameMarkEnd(audio);
        TracyPlot("bodies", int64_t{i} * 10);
        TracyPlot("load", 0.5F);
        FrameImage(pixels, 4, 4, 0, false);
        if (i == 2)
            FrameMarkNamed("physics");
        else
            FrameMark;
    }
#ifndef TRACY_ENABLE
    (void)audio, (void)pixels;
#endif
}

static void messages()
{
    TracyMessage("1 and more", 1);
    TracyMessageC("2", 1, 0xff0000);
    TracyMessageS("3", 1, 8);
    TracyMessageCS("4", 1, 0xff0000, 8);
    TracyMessageL("5");
    TracyMessageLC("6", tracy::Color::Red);
    TracyMessageLS("7", 8);
    TracyMessageLCS("8", 0xff0000, 8);
    TracyAppInfo("9", 1);
#ifdef TracySectionEnter /* these came after Tracy 0.13 */
    TracyLogString(tracy::MessageSeverity::Info, 0, TRACY_CALLSTACK, "10");
    TracyLogString(tracy::MessageSeverity::Error, 0xff, 0, 2, "11 and more");
    uint32_t section = TracySectionEnter("%d", 12);
    TracySectionLeave(section);
    (void)section;
#endif
}

static void fibers()
{
    TracyFiberEnter("loader");
    {
        ZoneScopedN("load");
        pass(50);
        TracyFiberEnterHint("saver", 1);
        {
            ZoneScopedN("save");
            pass(500);
        }
        TracyFiberEnter("loader");
        pass(5);
    }
    TracyFiberLeave;
}

struct Locks {
    TracyLockable(std::mutex, plain);
    TracyLockableN(std::mutex, described, "described");
    TracySharedLockable(std::mutex, shared);
    TracySharedLockableN(std::mutex, shared_and_described, "described");
};

static void locks()
{
    Locks locks;
    LockableName(locks.plain, "mine", 4);
    std::lock_guard<LockableBase(std::mutex)> first(locks.plain);
    std::lock_guard<SharedLockableBase(std::mutex)> second(locks.shared);
    auto &held = locks.plain;
    LockMark(held);
}

static void viewer()
{
    TracyNoop;
    TracySetProgramName("macros");
    TracyParameterRegister([](void *, uint32_t, int32_t) {}, nullptr);
    TracyParameterSetup(0, "quality", false, 1);
    TracySourceCallbackRegister(nullptr, nullptr);
    std::printf("%d %d\n", TracyIsStarted, TracyIsConnected);
}

/* Each block's size is a bit of its own, and only the first of each kind is kept. */
static void allocations()
{
    static char arena[16];
    TracyAlloc(arena, 1);
    TracyAllocS(arena + 1, 2, 8);
    TracySecureAlloc(arena + 2, 4);
    TracySecureAllocS(arena + 3, 8, 8);
    TracyAlloc(arena + 4, 16);
    TracyFree(arena + 1);
    TracyFreeS(arena + 2, 8);
    TracySecureFree(arena + 3);
    TracySecureFreeS(arena + 4, 8);

    TracyAllocN(arena, 32, "pool");
    TracyAllocNS(arena + 1, 64, 8, "pool");
    TracySecureAllocN(arena + 2, 128, "pool");
    TracySecureAllocNS(arena + 3, 256, 8, "pool");
    TracyAllocN(arena + 4, 512, "pool");
    TracyFreeN(arena + 1, "pool");
    TracyFreeNS(arena + 2, 8, "pool");
    TracySecureFreeN(arena + 3, "pool");
    TracySecureFreeNS(arena + 4, 8, "pool");

    TracyMemoryDiscard("empty");
    TracySecureMemoryDiscard("empty");
#ifdef TracySectionEnter
    TracyMemoryDiscardS("empty", 8);
    TracySecureMemoryDiscardS("empty", 8);
#endif

    /* lapse has seen this one already. */
    void *block = std::malloc(1024);
    TracyAlloc(block, 1024);
    TracyFree(block);
    std::free(block);
    (void)arena;
}

int main()
{
    tracy::SetThreadNameWithHint("starting", 1);
    tracy::SetThreadName("game");
    frames();
    zones();
    names_made_at_run_time();
    inactive_zones();
    labels();
    thrown();
    zones_without_macros();
    messages();
    fibers();
    locks();
    allocations();
    viewer();
}
