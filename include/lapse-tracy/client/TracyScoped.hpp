/* The variable that holds a zone open, and how it is declared. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_SCOPED_HPP
#define LAPSE_TRACY_SCOPED_HPP

#include "TracyProfiler.hpp"

#ifdef TRACY_ENABLE

namespace tracy
{

class ScopedZone
{
public:
    /* The macros use these two. Their variable is on the stack, so a longjmp can be seen. */
    LAPSE_TRACY_INLINE_ ScopedZone(lapse_site &site, bool active) noexcept
        : state(scoped_if(active && LAPSE_TRACY_ASK_(LAPSE_GATE_IS_OPEN_(&site)) &&
                          LAPSE_TRACY_ASK_(lapse_scope_enter(&site, address())) != 0))
    {
        LAPSE_TRACY_IGNORE_(site);
    }
    LAPSE_TRACY_INLINE_ ScopedZone(lapse_site &site, const char *name, bool active) noexcept
        : state(scoped_if(active && LAPSE_TRACY_ASK_(LAPSE_GATE_IS_OPEN_(&site)) &&
                          LAPSE_TRACY_ASK_(lapse_scope_enter_named(
                              &site, address(), name, lapse_tracy_length_(name))) != 0))
    {
        LAPSE_TRACY_IGNORE_(site, name);
    }

    /*
     * Programs use these two in wrappers of their own, and may keep the variable anywhere. The
     * options differ between Tracy's versions: a colour, a depth, and last whether it is active.
     */
    template <typename... Options>
    LAPSE_TRACY_INLINE_ explicit ScopedZone(const SourceLocationData *place,
                                            Options... options) noexcept
        : state(is_active(options...) ? begin(LAPSE_TRACY_SITE_OF_RECORD_(place)) : State::inactive)
    {
    }
    template <typename... Options>
    LAPSE_TRACY_INLINE_ ScopedZone(uint32_t line, const char *file, size_t file_length,
                                   const char *function, size_t function_length, const char *name,
                                   size_t name_length, Options... options) noexcept
        : state(is_active(options...)
                    ? begin(lapse_tracy_site_of_(line, file, file_length, function, function_length,
                                                 name, name_length))
                    : State::inactive)
    {
    }

    LAPSE_TRACY_INLINE_ ~ScopedZone()
    {
#if LAPSE_ENABLED
        if (state == State::scoped)
            lapse_scope_leave(address());
        else if (state == State::begun)
            lapse_leave();
#endif
    }

    ScopedZone(const ScopedZone &) = delete;
    ScopedZone &operator=(const ScopedZone &) = delete;

    LAPSE_TRACY_INLINE_ bool IsActive() const noexcept
    {
        return state != State::inactive;
    }

    LAPSE_TRACY_INLINE_ void Text(const char *text, size_t length) const noexcept
    {
        if (IsActive())
            LAPSE_TRACY_CALL_(lapse_add_text, text, length);
    }

    /* Tracy too keeps such a name out of its statistics, so it is a label. */
    LAPSE_TRACY_INLINE_ void Name(const char *text, size_t length) const noexcept
    {
        Text(text, length);
    }

    LAPSE_TRACY_FORMAT_(2, 3) LAPSE_TRACY_UNHOOKED_ void TextFmt(const char *format, ...) const
    {
        va_list values;
        va_start(values, format);
        add_formatted_text(format, values);
        va_end(values);
    }

    LAPSE_TRACY_FORMAT_(2, 3) LAPSE_TRACY_UNHOOKED_ void NameFmt(const char *format, ...) const
    {
        va_list values;
        va_start(values, format);
        add_formatted_text(format, values);
        va_end(values);
    }

    LAPSE_TRACY_INLINE_ void Value(uint64_t value) const noexcept
    {
        if (IsActive())
            LAPSE_TRACY_CALL_(lapse_set_value, value, 0);
    }

    LAPSE_TRACY_INLINE_ void Color(uint32_t) const noexcept
    {
    }

private:
    enum class State : unsigned char { inactive, scoped, begun };

    static LAPSE_TRACY_INLINE_ State scoped_if(bool is_entered) noexcept
    {
        return is_entered ? State::scoped : State::inactive;
    }

    static LAPSE_TRACY_INLINE_ State begin(lapse_site *site) noexcept
    {
        LAPSE_TRACY_CALL_(lapse_enter, site);
        return State::begun;
    }

    static LAPSE_TRACY_INLINE_ bool is_active(bool active = true) noexcept
    {
        return active;
    }

    template <typename Option, typename... Others>
    static LAPSE_TRACY_INLINE_ bool is_active(Option, Others... others) noexcept
    {
        return is_active(others...);
    }

    LAPSE_TRACY_INLINE_ uintptr_t address() const noexcept
    {
        return reinterpret_cast<uintptr_t>(this);
    }

    LAPSE_TRACY_FORMAT_(2, 0)
    LAPSE_TRACY_INLINE_ void add_formatted_text(const char *format, va_list values) const noexcept
    {
        if (!IsActive())
            return;
        lapse_tracy_text_ text;
        lapse_tracy_format_(&text, format, values);
        Text(text.bytes, text.length);
    }

    const State state;
};

} // namespace tracy

/* Unless the program has chosen, a function is named with its class, as by LAPSE_FUNCTION. */
#if defined(LAPSE_TRACY_CHOOSES_FUNCTION_) && (defined(__GNUC__) || defined(__clang__))
#define LAPSE_TRACY_FUNCTION_ __PRETTY_FUNCTION__
#elif defined(LAPSE_TRACY_CHOOSES_FUNCTION_)
#define LAPSE_TRACY_FUNCTION_ __FUNCTION__
#else
#define LAPSE_TRACY_FUNCTION_ TracyFunction
#endif

/* As LAPSE_STATIC_SITE_, for a place that the program may have overridden. */
constexpr lapse_site lapse_tracy_site_at_(const tracy::SourceLocationData &place,
                                          const uint32_t *own_flags) noexcept
{
#if LAPSE_ENABLED
    return {sizeof(lapse_site),
            LAPSE_SITE_UNSEEN_ | (place.name ? 0 : LAPSE_SITE_FUNCTION_ | LAPSE_SITE_SIGNATURE_),
            place.name ? place.name : place.function,
            place.file,
            place.line,
            0,
            own_flags,
            nullptr,
            nullptr,
            nullptr};
#else
    return LAPSE_TRACY_IGNORE_(place, own_flags), lapse_site();
#endif
}

/* A site keeps its first name, so the record is constexpr, which refuses one that could change. */
#define LAPSE_TRACY_SITE_(record, site, name)                                                      \
    static constexpr ::tracy::SourceLocationData record = {name, LAPSE_TRACY_FUNCTION_, TracyFile, \
                                                           TracyLine, 0};                          \
    static lapse_site site = lapse_tracy_site_at_(record, &(site).flags)

#define LAPSE_TRACY_VARIABLE_(stem, variable, name, ...)                                           \
    LAPSE_TRACY_SITE_(LAPSE_OWN_(stem##scope_, variable), LAPSE_OWN_(stem##site_, variable),       \
                      name);                                                                       \
    ::tracy::ScopedZone variable(LAPSE_OWN_(stem##site_, variable), __VA_ARGS__)
#define LAPSE_TRACY_NAMED_(variable, name, active)                                                 \
    LAPSE_TRACY_VARIABLE_(lapse_tracy_, variable, name, active)
#define LAPSE_TRACY_TRANSIENT_(variable, name, active)                                             \
    LAPSE_TRACY_VARIABLE_(lapse_tracy_, variable, "", name, active)

#if defined(TRACY_ALLOW_SHADOW_WARNING)
#define LAPSE_TRACY_ALLOW_SHADOW_
#define LAPSE_TRACY_RESTORE_WARNINGS_
#elif defined(__GNUC__) || defined(__clang__)
#define LAPSE_TRACY_ALLOW_SHADOW_                                                                  \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define LAPSE_TRACY_RESTORE_WARNINGS_ _Pragma("GCC diagnostic pop")
#else
#define LAPSE_TRACY_ALLOW_SHADOW_ __pragma(warning(push)) __pragma(warning(disable : 4456))
#define LAPSE_TRACY_RESTORE_WARNINGS_ __pragma(warning(pop))
#endif

/* The variable always has this name, by which ZoneText finds the nearest. */
#define LAPSE_TRACY_SCOPED_(stem, name)                                                            \
    LAPSE_TRACY_ALLOW_SHADOW_                                                                      \
    LAPSE_TRACY_VARIABLE_(stem, ___tracy_scoped_zone, name, true);                                 \
    LAPSE_TRACY_RESTORE_WARNINGS_

#else

#define LAPSE_TRACY_NAMED_(variable, name, active) LAPSE_TRACY_NOTHING_
#define LAPSE_TRACY_TRANSIENT_(variable, name, active) LAPSE_TRACY_NOTHING_
#define LAPSE_TRACY_SCOPED_(stem, name)

#endif /* TRACY_ENABLE */
#endif
