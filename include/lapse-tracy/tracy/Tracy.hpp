/*
 * Tracy's C++ macros, recorded by lapse. Build with `pkg-config lapse-tracy` and -DTRACY_ENABLE,
 * and run the program under `lapse run`. "Coming from Tracy" in the manual says what each becomes.
 *
 * A macro's last letters name what else it takes: N a name, C a colour, S the depth of a call
 * stack, V the zone's variable, F a format, and L a text with no size. Colours and depths are
 * ignored. This is lapse's own code, and no part of Tracy.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_TRACY_TRACY_HPP
#define LAPSE_TRACY_TRACY_HPP

#include "../client/TracyLock.hpp"
#include "../client/TracyScoped.hpp"
#include "../common/TracyColor.hpp"

/* Code that is compiled only with Tracy often counts on getting these from it. */
#ifdef TRACY_ENABLE
#include <assert.h>
#include <atomic>
#include <mutex>
#include <stdlib.h>
#endif

/*
 * Zones. Programs may leave out the semicolon after these. The first names its variables as
 * LAPSE_FUNCTION does, so that `lapse cc` takes the function's hooks out.
 */

#define ZoneScoped LAPSE_TRACY_SCOPED_(lapse_function_, nullptr)
#define ZoneScopedC(color) ZoneScoped LAPSE_TRACY_DROP_(color);
#define ZoneScopedS(depth) ZoneScoped LAPSE_TRACY_DROP_(depth);
#define ZoneScopedCS(color, depth) ZoneScoped LAPSE_TRACY_DROP_(color, depth);
#define ZoneScopedN(name) LAPSE_TRACY_SCOPED_(lapse_tracy_, name)
#define ZoneScopedNC(name, color) ZoneScopedN(name) LAPSE_TRACY_DROP_(color);
#define ZoneScopedNS(name, depth) ZoneScopedN(name) LAPSE_TRACY_DROP_(depth);
#define ZoneScopedNCS(name, color, depth) ZoneScopedN(name) LAPSE_TRACY_DROP_(color, depth);

/* Zones in a variable that the program names. */

#define ZoneNamed(variable, active) LAPSE_TRACY_NAMED_(variable, nullptr, active)
#define ZoneNamedC(variable, color, active) ZoneNamedCS(variable, color, 0, active)
#define ZoneNamedS(variable, depth, active) ZoneNamedCS(variable, 0, depth, active)
#define ZoneNamedCS(variable, color, depth, active)                                                \
    ZoneNamedNCS(variable, nullptr, color, depth, active)
#define ZoneNamedN(variable, name, active) LAPSE_TRACY_NAMED_(variable, name, active)
#define ZoneNamedNC(variable, name, color, active) ZoneNamedNCS(variable, name, color, 0, active)
#define ZoneNamedNS(variable, name, depth, active) ZoneNamedNCS(variable, name, 0, depth, active)
#define ZoneNamedNCS(variable, name, color, depth, active)                                         \
    ZoneNamedN(variable, name, active);                                                            \
    LAPSE_TRACY_DROP_(color, depth)

/* lapse copies every name, so all that sets these apart is that a name may be made at run time. */

#define ZoneTransient(variable, active) ZoneNamed(variable, active)
#define ZoneTransientS(variable, depth, active) ZoneNamedS(variable, depth, active)
#define ZoneTransientN(variable, name, active) LAPSE_TRACY_TRANSIENT_(variable, name, active)
#define ZoneTransientNC(variable, name, color, active)                                             \
    ZoneTransientNS(variable, name, color, active)
#define ZoneTransientNS(variable, name, depth, active)                                             \
    ZoneTransientN(variable, name, active);                                                        \
    LAPSE_TRACY_DROP_(depth)

/* Labels of one call. */

#define ZoneTextV(variable, text, size) LAPSE_TRACY_DO_((variable).Text(text, size))
#define ZoneTextVF(variable, ...) LAPSE_TRACY_DO_((variable).TextFmt(__VA_ARGS__))
#define ZoneNameV(variable, text, size) LAPSE_TRACY_DO_((variable).Name(text, size))
#define ZoneNameVF(variable, ...) LAPSE_TRACY_DO_((variable).NameFmt(__VA_ARGS__))
#define ZoneValueV(variable, value) LAPSE_TRACY_DO_((variable).Value(value))
#define ZoneColorV(variable, color) LAPSE_TRACY_DROP_(variable, color)
#define ZoneIsActiveV(variable) LAPSE_TRACY_EITHER_((variable).IsActive(), false)

#define ZoneText(text, size) ZoneTextV(___tracy_scoped_zone, text, size)
#define ZoneTextF(...) ZoneTextVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneName(text, size) ZoneNameV(___tracy_scoped_zone, text, size)
#define ZoneNameF(...) ZoneNameVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneValue(value) ZoneValueV(___tracy_scoped_zone, value)
#define ZoneColor(color) ZoneColorV(___tracy_scoped_zone, color)
#define ZoneIsActive ZoneIsActiveV(___tracy_scoped_zone)

/* Frames and plots. */

#define FrameMark LAPSE_TRACY_END_FRAME_(nullptr)
#define FrameMarkNamed(name) LAPSE_TRACY_END_FRAME_(name)
#define FrameMarkStart(name) LAPSE_TRACY_START_FRAME_(name)
#define FrameMarkEnd(name) LAPSE_TRACY_END_FRAME_(name)
#define FrameImage(...) LAPSE_TRACY_DROP_(__VA_ARGS__)

#define TracyPlot(name, value) LAPSE_TRACY_PLOT_(name, value)
#define TracyPlotConfig(...) LAPSE_TRACY_DROP_(__VA_ARGS__)

/* Messages. */

#define TracyMessage(text, size) LAPSE_TRACY_MESSAGE_(text, size)
#define TracyMessageC(text, size, color) TracyMessageCS(text, size, color, 0)
#define TracyMessageS(text, size, depth) TracyMessageCS(text, size, 0, depth)
#define TracyMessageCS(text, size, color, depth)                                                   \
    LAPSE_TRACY_DESPITE_(TracyMessage(text, size), color, depth)
#define TracyMessageL(text) LAPSE_TRACY_WHOLE_MESSAGE_(text)
#define TracyMessageLC(text, color) TracyMessageLCS(text, color, 0)
#define TracyMessageLS(text, depth) TracyMessageLCS(text, 0, depth)
#define TracyMessageLCS(text, color, depth) LAPSE_TRACY_DESPITE_(TracyMessageL(text), color, depth)
#define TracyLogString(severity, color, depth, ...)                                                \
    LAPSE_TRACY_DESPITE_(lapse_tracy_log_(__VA_ARGS__), severity, color, depth)
#define TracyAppInfo(text, size) TracyMessage(text, size)
#define TracySectionEnter(...) LAPSE_TRACY_EITHER_(lapse_tracy_enter_section_(__VA_ARGS__), 0u)
#define TracySectionLeave(id) LAPSE_TRACY_DROP_(id)

/* Memory. These are all safe before main and after it, so the secure forms are the same. */

#define TracyAlloc(block, size) TracyAllocN(block, size, nullptr)
#define TracyAllocS(block, size, depth) TracyAllocNS(block, size, depth, nullptr)
#define TracyAllocN(block, size, pool) LAPSE_TRACY_ALLOCATED_(block, size, pool)
#define TracyAllocNS(block, size, depth, pool)                                                     \
    LAPSE_TRACY_DESPITE_(TracyAllocN(block, size, pool), depth)
#define TracyFree(block) TracyFreeN(block, nullptr)
#define TracyFreeS(block, depth) TracyFreeNS(block, depth, nullptr)
#define TracyFreeN(block, pool) LAPSE_TRACY_FREED_(block, pool)
#define TracyFreeNS(block, depth, pool) LAPSE_TRACY_DESPITE_(TracyFreeN(block, pool), depth)
#define TracyMemoryDiscard(pool) LAPSE_TRACY_DISCARDED_(pool)
#define TracyMemoryDiscardS(pool, depth) LAPSE_TRACY_DESPITE_(TracyMemoryDiscard(pool), depth)

#define TracySecureAlloc TracyAlloc
#define TracySecureAllocS TracyAllocS
#define TracySecureAllocN TracyAllocN
#define TracySecureAllocNS TracyAllocNS
#define TracySecureFree TracyFree
#define TracySecureFreeS TracyFreeS
#define TracySecureFreeN TracyFreeN
#define TracySecureFreeNS TracyFreeNS
#define TracySecureMemoryDiscard TracyMemoryDiscard
#define TracySecureMemoryDiscardS TracyMemoryDiscardS

/* Fibers. */

#define TracyFiberEnter(name) LAPSE_TRACY_FIBER_(name)
#define TracyFiberEnterHint(name, group) LAPSE_TRACY_DESPITE_(TracyFiberEnter(name), group)
#define TracyFiberLeave LAPSE_TRACY_FIBER_(nullptr)

/* Locks. */

#define LockableBase(type) type
#define SharedLockableBase(type) type
#define TracyLockable(type, variable) type variable
#define TracyLockableN(type, variable, description) type variable
#define TracySharedLockable(type, variable) type variable
#define TracySharedLockableN(type, variable, description) type variable
#define LockMark(variable) LAPSE_TRACY_IGNORE_(variable)
#define LockableName(variable, name, size) LAPSE_TRACY_DROP_(variable, name, size)

/* The viewer. */

#define TracyIsConnected LAPSE_TRACY_EITHER_(::tracy::GetProfiler().IsConnected(), false)
#define TracyIsStarted LAPSE_TRACY_EITHER_(true, false)
#define TracyNoop LAPSE_TRACY_NOTHING_
#define TracySetProgramName(name) LAPSE_TRACY_DROP_(name)
#define TracyParameterRegister(...) LAPSE_TRACY_DROP_(__VA_ARGS__)
#define TracyParameterSetup(...) LAPSE_TRACY_DROP_(__VA_ARGS__)
#define TracySourceCallbackRegister(...) LAPSE_TRACY_DROP_(__VA_ARGS__)

#endif
