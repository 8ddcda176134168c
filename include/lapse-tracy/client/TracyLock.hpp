/*
 * Tracy's wrappers of locks are the plain locks here, since a sampled run sees who waits for them.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_TRACY_LOCK_HPP
#define LAPSE_TRACY_LOCK_HPP

#include "TracyProfiler.hpp"

#ifdef TRACY_ENABLE

namespace tracy
{

template <typename Lock> using Lockable = Lock;
template <typename Lock> using SharedLockable = Lock;

/* A program's own kind of lock reports to this. The results say that no more reports are wanted. */
class LockableCtx
{
public:
    // clang-format off
    LAPSE_TRACY_INLINE_ LockableCtx(const SourceLocationData *) noexcept {}
    LAPSE_TRACY_INLINE_ bool BeforeLock() noexcept { return false; }
    LAPSE_TRACY_INLINE_ void AfterLock() noexcept {}
    LAPSE_TRACY_INLINE_ void AfterTryLock(bool) noexcept {}
    LAPSE_TRACY_INLINE_ void AfterUnlock() noexcept {}
    LAPSE_TRACY_INLINE_ bool BeforeLockShared() noexcept { return false; }
    LAPSE_TRACY_INLINE_ void AfterLockShared() noexcept {}
    LAPSE_TRACY_INLINE_ void AfterTryLockShared(bool) noexcept {}
    LAPSE_TRACY_INLINE_ void AfterUnlockShared() noexcept {}
    LAPSE_TRACY_INLINE_ void Mark(const SourceLocationData *) noexcept {}
    LAPSE_TRACY_INLINE_ void CustomName(const char *, size_t) noexcept {}
    // clang-format on
};

using SharedLockableCtx = LockableCtx;

} // namespace tracy

#endif /* TRACY_ENABLE */
#endif
