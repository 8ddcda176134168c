/* Naming threads. Programs call these with or without TRACY_ENABLE. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_SYSTEM_HPP
#define LAPSE_TRACY_SYSTEM_HPP

#include "lapse_base.h"

namespace tracy
{

LAPSE_TRACY_INLINE_ void SetThreadName(const char *name) noexcept
{
    LAPSE_TRACY_IGNORE_(name);
    LAPSE_TRACY_CALL_(lapse_name_thread, name);
}

LAPSE_TRACY_INLINE_ void SetThreadNameWithHint(const char *name, int32_t /* group */) noexcept
{
    SetThreadName(name);
}

} // namespace tracy

#endif
