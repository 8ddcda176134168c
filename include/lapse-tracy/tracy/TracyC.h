/*
 * Tracy's C macros, recorded by lapse. Tracy.hpp says how to build, and what the last letters of a
 * name mean. Most of these bring their own semicolon, because programs may leave it out.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_TRACY_TRACYC_H
#define LAPSE_TRACY_TRACYC_H

#include "../client/lapse_c_functions.h"
#include "../client/lapse_c_gpu.h"

/* Zones. Each declares its context, which may be copied and ended in another function. */

#if LAPSE_TRACY_RECORDS_
#define LAPSE_TRACY_C_ZONE_(context, name, kind, active)                                           \
    LAPSE_SITE_(LAPSE_OWN_(lapse_tracy_site_, context), name, kind, __func__);                     \
    TracyCZoneCtx context = lapse_tracy_begin_macro_(                                              \
        LAPSE_SITE_AT_(LAPSE_OWN_(lapse_tracy_site_, context)), (active) ? 1 : 0);
#elif defined(TRACY_ENABLE)
#define LAPSE_TRACY_C_ZONE_(context, name, kind, active)                                           \
    TracyCZoneCtx context = {0, 0};                                                                \
    LAPSE_TRACY_IGNORE_(name, active);
#else
#define LAPSE_TRACY_C_ZONE_(context, name, kind, active)
#endif

#define TracyCZone(context, active)                                                                \
    LAPSE_TRACY_C_ZONE_(context, __func__, LAPSE_SITE_FUNCTION_, active)
#define TracyCZoneC(context, color, active) TracyCZoneCS(context, color, 0, active)
#define TracyCZoneS(context, depth, active) TracyCZoneCS(context, 0, depth, active)
#define TracyCZoneCS(context, color, depth, active)                                                \
    TracyCZone(context, active) LAPSE_TRACY_DROP_(color, depth);
#define TracyCZoneN(context, name, active) LAPSE_TRACY_C_ZONE_(context, name, 0u, active)
#define TracyCZoneNC(context, name, color, active) TracyCZoneNCS(context, name, color, 0, active)
#define TracyCZoneNS(context, name, depth, active) TracyCZoneNCS(context, name, 0, depth, active)
#define TracyCZoneNCS(context, name, color, depth, active)                                         \
    TracyCZoneN(context, name, active) LAPSE_TRACY_DROP_(color, depth);
#define TracyCZoneEnd(context) LAPSE_TRACY_DO_(lapse_tracy_end_(context, __FILE__, __LINE__));

/* Labels of one call. */

#define TracyCZoneText(context, text, size)                                                        \
    LAPSE_TRACY_DO_(lapse_tracy_text_to_(context, text, size));
#define TracyCZoneTextF(context, ...) LAPSE_TRACY_DO_(lapse_tracy_format_to_(context, __VA_ARGS__));
#define TracyCZoneName(context, text, size) TracyCZoneText(context, text, size)
#define TracyCZoneNameF(context, ...) TracyCZoneTextF(context, __VA_ARGS__)
#define TracyCZoneValue(context, value) LAPSE_TRACY_DO_(lapse_tracy_value_to_(context, value));
#define TracyCZoneColor(context, color) LAPSE_TRACY_DROP_(context, color);

/* Frames and plots. */

#define TracyCFrameMark LAPSE_TRACY_END_FRAME_(LAPSE_NULL_);
#define TracyCFrameMarkNamed(name) LAPSE_TRACY_END_FRAME_(name);
#define TracyCFrameMarkStart(name) LAPSE_TRACY_START_FRAME_(name);
#define TracyCFrameMarkEnd(name) LAPSE_TRACY_END_FRAME_(name);
#define TracyCFrameImage(...) LAPSE_TRACY_DROP_(__VA_ARGS__);

#define TracyCPlot(name, value) LAPSE_TRACY_PLOT_(name, value);
#define TracyCPlotF(name, value) TracyCPlot(name, LAPSE_TRACY_AS_(float, value))
#define TracyCPlotI(name, value) TracyCPlot(name, LAPSE_TRACY_AS_(int64_t, value))
#define TracyCPlotConfig(...) LAPSE_TRACY_DROP_(__VA_ARGS__);

/* Messages. */

#define TracyCMessage(text, size) LAPSE_TRACY_MESSAGE_(text, size);
#define TracyCMessageC(text, size, color) TracyCMessageCS(text, size, color, 0)
#define TracyCMessageS(text, size, depth) TracyCMessageCS(text, size, 0, depth)
#define TracyCMessageCS(text, size, color, depth)                                                  \
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_MESSAGE_(text, size), color, depth);
#define TracyCMessageL(text) LAPSE_TRACY_WHOLE_MESSAGE_(text);
#define TracyCMessageLC(text, color) TracyCMessageLCS(text, color, 0)
#define TracyCMessageLS(text, depth) TracyCMessageLCS(text, 0, depth)
#define TracyCMessageLCS(text, color, depth)                                                       \
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_WHOLE_MESSAGE_(text), color, depth);
#define TracyCAppInfo(text, size) TracyCMessage(text, size)

/* Memory. These are expressions, with no semicolon. */

#define TracyCAlloc(block, size) TracyCAllocN(block, size, LAPSE_NULL_)
#define TracyCAllocS(block, size, depth) TracyCAllocNS(block, size, depth, LAPSE_NULL_)
#define TracyCAllocN(block, size, pool) LAPSE_TRACY_ALLOCATED_(block, size, pool)
#define TracyCAllocNS(block, size, depth, pool)                                                    \
    LAPSE_TRACY_DESPITE_(TracyCAllocN(block, size, pool), depth)
#define TracyCFree(block) TracyCFreeN(block, LAPSE_NULL_)
#define TracyCFreeS(block, depth) TracyCFreeNS(block, depth, LAPSE_NULL_)
#define TracyCFreeN(block, pool) LAPSE_TRACY_FREED_(block, pool)
#define TracyCFreeNS(block, depth, pool) LAPSE_TRACY_DESPITE_(TracyCFreeN(block, pool), depth)
#define TracyCMemoryDiscard(pool) LAPSE_TRACY_DISCARDED_(pool)
#define TracyCMemoryDiscardS(pool, depth) LAPSE_TRACY_DESPITE_(TracyCMemoryDiscard(pool), depth)

#define TracyCSecureAlloc TracyCAlloc
#define TracyCSecureAllocS TracyCAllocS
#define TracyCSecureAllocN TracyCAllocN
#define TracyCSecureAllocNS TracyCAllocNS
#define TracyCSecureFree TracyCFree
#define TracyCSecureFreeS TracyCFreeS
#define TracyCSecureFreeN TracyCFreeN
#define TracyCSecureFreeNS TracyCFreeNS
#define TracyCSecureMemoryDiscard TracyCMemoryDiscard
#define TracyCSecureMemoryDiscardS TracyCMemoryDiscardS

/* Threads and fibers. */

#define TracyCSetThreadName(name) LAPSE_TRACY_CALL_(lapse_name_thread, name);
#define TracyCFiberEnter(name) LAPSE_TRACY_FIBER_(name);
#define TracyCFiberLeave LAPSE_TRACY_FIBER_(LAPSE_NULL_);

/* Locks, which a sampled run sees by itself. */

#define TracyCLockAnnounce(lock) LAPSE_TRACY_DO_((lock) = LAPSE_NULL_);
#define TracyCLockTerminate(lock) LAPSE_TRACY_DROP_(lock);
#define TracyCLockBeforeLock(lock) LAPSE_TRACY_DROP_(lock);
#define TracyCLockAfterLock(lock) LAPSE_TRACY_DROP_(lock);
#define TracyCLockAfterTryLock(lock, acquired) LAPSE_TRACY_DROP_(lock, acquired);
#define TracyCLockAfterUnlock(lock) LAPSE_TRACY_DROP_(lock);
#define TracyCLockMark(lock) LAPSE_TRACY_DROP_(lock);
#define TracyCLockCustomName(lock, name, size) LAPSE_TRACY_DROP_(lock, name, size);

#define TracyCSharedLockAnnounce TracyCLockAnnounce
#define TracyCSharedLockTerminate TracyCLockTerminate
#define TracyCSharedLockBeforeLock TracyCLockBeforeLock
#define TracyCSharedLockAfterLock TracyCLockAfterLock
#define TracyCSharedLockAfterTryLock TracyCLockAfterTryLock
#define TracyCSharedLockAfterUnlock TracyCLockAfterUnlock
#define TracyCSharedLockBeforeSharedLock TracyCLockBeforeLock
#define TracyCSharedLockAfterSharedLock TracyCLockAfterLock
#define TracyCSharedLockAfterTrySharedLock TracyCLockAfterTryLock
#define TracyCSharedLockAfterSharedUnlock TracyCLockAfterUnlock
#define TracyCSharedLockMark TracyCLockMark
#define TracyCSharedLockCustomName TracyCLockCustomName

/* The viewer. */

#define TracyCIsConnected LAPSE_TRACY_ASK_(lapse_tracy_is_recording())
#define TracyCIsStarted LAPSE_TRACY_EITHER_(1, 0)
#define TracyCBeginSamplingProfiling() lapse_tracy_cannot_sample_()
#define TracyCEndSamplingProfiling() LAPSE_TRACY_NOTHING_

#endif
