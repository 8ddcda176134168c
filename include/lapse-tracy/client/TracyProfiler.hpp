/* The types and functions of Tracy's client that programs name. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_PROFILER_HPP
#define LAPSE_TRACY_PROFILER_HPP

#include "../common/TracySystem.hpp"

#ifdef TRACY_ENABLE

namespace tracy
{

struct SourceLocationData {
    const char *name;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;
};

enum class PlotFormatType : uint8_t { Number, Memory, Percentage, Watt };
enum class MessageSeverity : uint8_t { Trace, Debug, Info, Warning, Error, Fatal };

/* There is no connection to make or to flush, so it is always started and always finished. */
class Profiler
{
public:
    static LAPSE_TRACY_INLINE_ int64_t GetTime() noexcept
    {
        return LAPSE_TRACY_ASK_(lapse_tracy_now_ns());
    }

    /* For the main set of frames the name is null. */
    static LAPSE_TRACY_INLINE_ void SendFrameMark(const char *name) noexcept
    {
        LAPSE_TRACY_END_FRAME_(name);
    }

    template <typename Number>
    static LAPSE_TRACY_INLINE_ void PlotData(const char *name, Number value) noexcept
    {
        LAPSE_TRACY_PLOT_(name, value);
    }

    LAPSE_TRACY_INLINE_ bool IsConnected() const noexcept
    {
        return LAPSE_TRACY_ASK_(lapse_tracy_is_recording()) != 0;
    }

    LAPSE_TRACY_INLINE_ void RequestShutdown() noexcept
    {
    }

    LAPSE_TRACY_INLINE_ bool HasShutdownFinished() const noexcept
    {
        return true;
    }
};

LAPSE_TRACY_INLINE_ Profiler &GetProfiler() noexcept
{
    static Profiler profiler;
    return profiler;
}

LAPSE_TRACY_INLINE_ void StartupProfiler() noexcept
{
}

LAPSE_TRACY_INLINE_ void ShutdownProfiler() noexcept
{
}

LAPSE_TRACY_INLINE_ bool IsProfilerStarted() noexcept
{
    return true;
}

LAPSE_TRACY_INLINE_ bool ProfilerAvailable() noexcept
{
    return true;
}

} // namespace tracy

/* The two forms of TracyLogString. */
LAPSE_TRACY_INLINE_ void lapse_tracy_log_(const char *text) noexcept
{
    LAPSE_TRACY_WHOLE_MESSAGE_(text);
}

LAPSE_TRACY_INLINE_ void lapse_tracy_log_(size_t length, const char *text) noexcept
{
    LAPSE_TRACY_MESSAGE_(text, length);
}

/* A section leaves a message where it starts. Its id is never looked at again. */
LAPSE_TRACY_FORMAT_(1, 2)
LAPSE_TRACY_UNHOOKED_ inline uint32_t lapse_tracy_enter_section_(const char *format, ...)
{
    lapse_tracy_text_ text;
    va_list values;
    va_start(values, format);
    lapse_tracy_format_(&text, format, values);
    va_end(values);
    LAPSE_TRACY_MESSAGE_(text.bytes, text.length);
    return 1;
}

#endif /* TRACY_ENABLE */
#endif
