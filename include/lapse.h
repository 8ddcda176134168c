/*
 * lapse: a profiler for C and C++ that is cheap enough to leave on.
 *
 * Mark zones, link with -llapse, and run the program under `lapse run`:
 *
 *     #include <lapse.h>
 *
 *     void decode(const char *data, size_t size)
 *     {
 *         LAPSE_FUNCTION();
 *         {
 *             LAPSE_ZONE_BYTES("inflate", size);
 *             ...
 *         }
 *     }
 *
 *     $ cc app.c $(pkg-config --cflags --libs lapse) -o app
 *     $ lapse run -- ./app
 *
 * There is no start-up call, and any thread may open zones. Each macro is a statement. Where
 * "name" stands, it must be a string literal or a constant.
 *
 *     LAPSE_ZONE("name")               open until the end of the scope
 *     LAPSE_FUNCTION()                 the same, named after the function
 *     LAPSE_ZONE_BYTES("name", bytes)  the same, and counts bytes for bandwidth
 *     LAPSE_ZONE_NAMED(text, length)   the same, with a name made at run time; it is copied
 *     LAPSE_TEXT(text, length)         labels this call of the innermost open zone; it is copied
 *     LAPSE_VALUE(number)              the same, with a whole number of 64 bits
 *     LAPSE_BYTES(bytes)               adds bytes to the innermost open zone
 *     LAPSE_BEGIN("name")              open until the matching LAPSE_END, in any function
 *     LAPSE_BEGIN_NAMED(text, length)  the same, with a name made at run time; it is copied
 *     LAPSE_END()
 *     LAPSE_END_PRINT()                LAPSE_END, and prints the zone's name and duration now
 *     LAPSE_FRAME()                    ends a frame or a time step, for all threads
 *     LAPSE_FRAME_NAMED("name")        ends a frame of another set, such as physics steps
 *     LAPSE_MESSAGE(text, length)      notes a moment on this thread; the text is copied
 *     LAPSE_COUNTER("name", value)     a number to watch over time
 *     LAPSE_THREAD_NAME(text)          names this thread in reports; the text is copied
 *     LAPSE_ALLOCATED("pool", p, size) a block of the program's own allocator, for --memory
 *     LAPSE_FREED("pool", p)           frees it; LAPSE_ALL_BLOCKS for p empties the pool
 *
 * With -DLAPSE_ENABLED=0 the macros leave no code and do not evaluate their arguments, the
 * functions do nothing, and there is no library to link.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_H
#define LAPSE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define LAPSE_VERSION "0.1.0"

#ifndef LAPSE_ENABLED
#define LAPSE_ENABLED 1
#endif

/* A place where a zone is entered. Only the macros and the library touch its fields. */
typedef struct lapse_site {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t key;
    const uint32_t *gate; /* bit 0 is clear while recording is off */
    void *zone;
    void *place;
    const char *function; /* of a begin; a site from an older header ends before it */
} lapse_site;

typedef struct lapse_fiber lapse_fiber;

#define LAPSE_JOIN_(a, b) a##b
#define LAPSE_OWN_(stem, id) LAPSE_JOIN_(stem, id)

/*
 * A site is static, so it keeps the first name that it is given. LAPSE_CHECK_NAME_ refuses one that
 * could change, and LAPSE_NAME_ is then empty, so that no other error follows.
 */
#ifdef __cplusplus
extern "C++" {
constexpr const char *lapse_name_(const char *name) noexcept
{
    return name;
}
constexpr int lapse_is_name_(const char *name) noexcept
{
    return name != nullptr;
}
template <typename Other> constexpr const char *lapse_name_(const Other &) noexcept
{
    return "";
}
template <typename Other> constexpr int lapse_is_name_(const Other &) noexcept
{
    return 0;
}
/* A buffer has a constant address, but not a constant text. */
constexpr int lapse_is_name_(char *) noexcept
{
    return 0;
}
}
#if defined(__GNUC__) || defined(__clang__)
#define LAPSE_IS_NAME_(name) (__builtin_constant_p(lapse_is_name_(name)) ? lapse_is_name_(name) : 0)
#else
#define LAPSE_IS_NAME_(name) lapse_is_name_(name)
#endif
#define LAPSE_CHECK_NAME_(site, name)                                                              \
    static_assert(LAPSE_IS_NAME_(name) != 0,                                                       \
                  "the name must be a constant; otherwise use LAPSE_BEGIN_NAMED")
#define LAPSE_NAME_(name) (LAPSE_IS_NAME_(name) != 0 ? lapse_name_(name) : "")
#define LAPSE_CONSTANT_ static constexpr
#elif defined(__GNUC__) || defined(__clang__)
#define LAPSE_POINTS_TO_(name, type) __builtin_types_compatible_p(__typeof__(name) *, type)
#define LAPSE_IS_NAME_(name)                                                                       \
    (LAPSE_POINTS_TO_(name, const char(*)[]) | LAPSE_POINTS_TO_(name, const char *const *) |       \
     (LAPSE_POINTS_TO_(name, char(*)[]) & __builtin_constant_p(name)))
#define LAPSE_CHECK_NAME_(site, name)                                                              \
    typedef char LAPSE_OWN_(                                                                       \
        site,                                                                                      \
        _needs_a_constant_name__otherwise_use_LAPSE_BEGIN_NAMED)[LAPSE_IS_NAME_(name) ? 1 : -1]    \
        __attribute__((unused))
#define LAPSE_NAME_(name) __builtin_choose_expr(LAPSE_IS_NAME_(name), name, "")
#define LAPSE_CONSTANT_ static
#else
#define LAPSE_CHECK_NAME_(site, name) (void)0
#define LAPSE_NAME_(name) "" name ""
#define LAPSE_CONSTANT_ static
#endif

#ifdef __cplusplus
#define LAPSE_ALL_BLOCKS reinterpret_cast<const void *>(UINTPTR_MAX)
#else
#define LAPSE_ALL_BLOCKS ((const void *)UINTPTR_MAX)
#endif

#if LAPSE_ENABLED

#if defined(_WIN32) && defined(LAPSE_BUILDING_DLL)
#define LAPSE_API __declspec(dllexport)
#elif defined(_WIN32)
#define LAPSE_API
#elif defined(__GNUC__) && !defined(__clang__)
#define LAPSE_API __attribute__((visibility("default"), noplt))
#else
#define LAPSE_API __attribute__((visibility("default")))
#endif

/* Or gcc warns that a block fresh from malloc is used before it is written. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 11
#define LAPSE_UNREAD_(parameter) __attribute__((__access__(__none__, parameter)))
#else
#define LAPSE_UNREAD_(parameter)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Sets one of the environment's variables, such as LAPSE_CLOCK, from the program. A value in the
 * environment wins. Returns 0, or -1 after the first zone or if the name or value is wrong.
 */
LAPSE_API int lapse_configure(const char *variable, const char *value);

/*
 * Times zones with the program's own clock, which any thread may call. A rate of 0 is measured
 * against the OS clock. Returns 0, or -1 after the first zone or if `read` is NULL.
 */
LAPSE_API int lapse_use_clock(uint64_t (*read)(void), uint64_t ticks_per_second);

/* Switches recording for all threads. While it is off, no zone gains calls or time. */
LAPSE_API void lapse_set_recording(int on);

/* Restarts all figures from zero. Open zones stay open. */
LAPSE_API void lapse_clear(void);

/* Prints the flat report, the total time and the clock's rate. NULL means stderr. */
LAPSE_API void lapse_print(FILE *to);

/* Saves the profile as it is now, whole or not at all. Returns 0, or -1 with errno set. */
LAPSE_API int lapse_save(const char *path);

/*
 * Sends the lines of LAPSE_END_PRINT and LAPSE_ECHO, without their newline, to `write` in place of
 * stderr. It is called on the zone's thread and must return. Its own zones are not recorded.
 * NULL goes back to stderr.
 */
LAPSE_API void lapse_set_sink(void (*write)(const char *line, void *context), void *context);

/*
 * Zones without macros, for JITs and language bindings. The name is copied, and the site lives as
 * long as the process. lapse_enter and lapse_leave pair up like LAPSE_BEGIN and LAPSE_END.
 */
LAPSE_API lapse_site *lapse_site_create(const char *name, size_t length);
LAPSE_API void lapse_enter(lapse_site *site);
LAPSE_API void lapse_leave(void);

/*
 * For fibers and coroutines: each has its own open zones, which gain no time while it is suspended.
 * Call lapse_fiber_switch just before switching stacks, on any thread. NULL is the thread's own
 * stack, and it returns the one that was running. A running fiber may be destroyed; it ends at the
 * next switch. The name is copied. These may call malloc, and without memory a new fiber is NULL.
 */
LAPSE_API lapse_fiber *lapse_fiber_create(const char *name);
LAPSE_API lapse_fiber *lapse_fiber_switch(lapse_fiber *to);
LAPSE_API void lapse_fiber_destroy(lapse_fiber *fiber);

/* What the macros call. `scope` is the address of a variable that lives as long as the zone. */
LAPSE_API int lapse_scope_enter(lapse_site *site, uintptr_t scope);
LAPSE_API int lapse_scope_enter_named(lapse_site *site, uintptr_t scope, const char *text,
                                      size_t length);
LAPSE_API void lapse_scope_leave(uintptr_t scope);
LAPSE_API void lapse_begin_named(lapse_site *site, const char *text, size_t length);
LAPSE_API void lapse_end(const char *file, int line);
LAPSE_API void lapse_end_print(const char *file, int line);
LAPSE_API void lapse_end_in(const char *file, int line, const char *function, unsigned flags);
LAPSE_API void lapse_end_frame(void);
LAPSE_API void lapse_end_frame_named(const char *name);
LAPSE_API void lapse_set_text(const char *text, size_t length);
LAPSE_API void lapse_add_text(const char *text, size_t length); /* as a new line of the label */
LAPSE_API void lapse_set_value(uint64_t value, int is_signed);
LAPSE_API void lapse_add_message(const char *text, size_t length);
LAPSE_API void lapse_set_counter_named(const char *name, double value);
LAPSE_API void lapse_set_counter(lapse_site *site, double value);
LAPSE_API void lapse_add_bytes(uint64_t bytes);
LAPSE_API void lapse_name_thread(const char *name);
LAPSE_API void lapse_allocated(const char *pool, const void *block, size_t size) LAPSE_UNREAD_(2);
LAPSE_API void lapse_freed(const char *pool, const void *block) LAPSE_UNREAD_(2);

#ifdef __cplusplus
}
#endif

#define LAPSE_SITE_UNSEEN_ 1u /* the gate points here until the library has seen the site */
#define LAPSE_SITE_FUNCTION_ 2u
#define LAPSE_SITE_SIGNATURE_ 4u /* the name is a C++ signature, to be shortened */
#define LAPSE_END_PRINTS_ 1u
#define LAPSE_END_PASSES_SCOPES_ 2u /* C's longjmp leaves scoped zones open; C++ closes them */

#define LAPSE_STATIC_SITE_(site, name, kind, function)                                             \
    static lapse_site site = {sizeof(lapse_site),                                                  \
                              LAPSE_SITE_UNSEEN_ | (kind),                                         \
                              name,                                                                \
                              __FILE__,                                                            \
                              __LINE__,                                                            \
                              0,                                                                   \
                              &(site).flags,                                                       \
                              LAPSE_NULL_,                                                         \
                              LAPSE_NULL_,                                                         \
                              function}

/*
 * C forbids a static variable in an inline function that is not static, as each file may get its
 * own. To a site that is no harm. gcc's warning has no switch, but spares a nested function.
 */
#if !defined(__cplusplus) && defined(__clang__)
#define LAPSE_SITE_(site, name, kind, function)                                                    \
    _Pragma("clang diagnostic push")                                                               \
        _Pragma("clang diagnostic ignored \"-Wstatic-local-in-inline\"")                           \
            LAPSE_STATIC_SITE_(site, name, kind, function) _Pragma("clang diagnostic pop")
#define LAPSE_SITE_AT_(site) (&(site))
#elif !defined(__cplusplus) && defined(__GNUC__) && __GNUC__ >= 8 && !defined(_OPENMP) &&          \
    !defined(_OPENACC) && !defined(__EDG__) && !defined(__PGI)
#define LAPSE_SITE_(site, name, kind, function)                                                    \
    static const char *const LAPSE_OWN_(site, _name) = name;                                       \
    static const char *const LAPSE_OWN_(site, _function) = function;                               \
    __extension__                                                                                  \
        __attribute__((always_inline, artificial, no_instrument_function)) __inline lapse_site *   \
        site(void)                                                                                 \
    {                                                                                              \
        LAPSE_STATIC_SITE_(LAPSE_OWN_(site, _held), LAPSE_OWN_(site, _name), kind,                 \
                           LAPSE_OWN_(site, _function));                                           \
        return &LAPSE_OWN_(site, _held);                                                           \
    }                                                                                              \
    enum { LAPSE_OWN_(site, _takes_the_semicolon) }
#define LAPSE_SITE_AT_(site) site()
#else
#define LAPSE_SITE_(site, name, kind, function) LAPSE_STATIC_SITE_(site, name, kind, function)
#define LAPSE_SITE_AT_(site) (&(site))
#endif

#if defined(__GNUC__) || defined(__clang__)
#define LAPSE_GATE_IS_OPEN_(site)                                                                  \
    ((__atomic_load_n(__atomic_load_n(&(site)->gate, __ATOMIC_ACQUIRE), __ATOMIC_RELAXED) & 1u) != \
     0)
#define LAPSE_INLINE_ __attribute__((always_inline, no_instrument_function))
#else
/* Without the atomic built-ins, the library looks at the gate itself. */
#define LAPSE_GATE_IS_OPEN_(site) true
#define LAPSE_INLINE_
#endif

#ifdef __cplusplus

#define LAPSE_NULL_ nullptr

extern "C++" {
/* A template, so that no compiler calls the cast useless. */
template <typename To, typename From> LAPSE_INLINE_ inline To lapse_as_(From number) noexcept
{
    return static_cast<To>(number);
}

template <typename Number> LAPSE_INLINE_ inline void lapse_set_value_(Number number) noexcept
{
    lapse_set_value(static_cast<uint64_t>(number),
                    static_cast<Number>(-1) < static_cast<Number>(1));
}

class lapse_scope_
{
public:
    LAPSE_INLINE_ explicit lapse_scope_(lapse_site *site) noexcept
        : entered(LAPSE_GATE_IS_OPEN_(site) &&
                  lapse_scope_enter(site, reinterpret_cast<uintptr_t>(this)) != 0)
    {
    }
    LAPSE_INLINE_ lapse_scope_(lapse_site *site, uint64_t bytes) noexcept : lapse_scope_(site)
    {
        if (entered)
            lapse_add_bytes(bytes);
    }
    LAPSE_INLINE_ lapse_scope_(lapse_site *site, const char *text, size_t length) noexcept
        : entered(LAPSE_GATE_IS_OPEN_(site) &&
                  lapse_scope_enter_named(site, reinterpret_cast<uintptr_t>(this), text, length) !=
                      0)
    {
    }
    LAPSE_INLINE_ ~lapse_scope_()
    {
        if (entered)
            lapse_scope_leave(reinterpret_cast<uintptr_t>(this));
    }
    lapse_scope_(const lapse_scope_ &) = delete;
    lapse_scope_ &operator=(const lapse_scope_ &) = delete;

private:
    bool entered;
};
}

#define LAPSE_AS_(type, number) lapse_as_<type>(number)
#define LAPSE_SCOPE_(scope, site) const lapse_scope_ scope(&(site))
#define LAPSE_SCOPE_BYTES_(scope, site, bytes)                                                     \
    const lapse_scope_ scope(&(site), LAPSE_AS_(uint64_t, bytes))
#define LAPSE_SCOPE_NAMED_(scope, site, text, length)                                              \
    const lapse_scope_ scope(&(site), text, length)
#define LAPSE_VALUE(number) lapse_set_value_(number)
#if defined(__GNUC__) || defined(__clang__)
#define LAPSE_FUNCTION()                                                                           \
    LAPSE_FUNCTION_(__COUNTER__, __PRETTY_FUNCTION__, LAPSE_SITE_FUNCTION_ | LAPSE_SITE_SIGNATURE_)
#else
#define LAPSE_FUNCTION() LAPSE_FUNCTION_(__COUNTER__, __FUNCTION__, LAPSE_SITE_FUNCTION_)
#endif

#else

#define LAPSE_NULL_ NULL
#define LAPSE_AS_(type, number) ((type)(number))
/* The second argument tells whether its type is signed, and does not evaluate it. */
#define LAPSE_VALUE(number) lapse_set_value((uint64_t)(number), (0 ? (number) + 1 : 0) - 1 < 1)
#define LAPSE_FUNCTION() LAPSE_FUNCTION_(__COUNTER__, __func__, LAPSE_SITE_FUNCTION_)

#if defined(__GNUC__) || defined(__clang__)

extern __inline __attribute__((gnu_inline)) LAPSE_INLINE_ int lapse_scope_open_(lapse_site *site,
                                                                                uintptr_t scope)
{
    return LAPSE_GATE_IS_OPEN_(site) ? lapse_scope_enter(site, scope) : 0;
}

extern __inline __attribute__((gnu_inline)) LAPSE_INLINE_ int
lapse_scope_open_bytes_(lapse_site *site, uintptr_t scope, uint64_t bytes)
{
    int entered = lapse_scope_open_(site, scope);
    if (entered)
        lapse_add_bytes(bytes);
    return entered;
}

extern __inline __attribute__((gnu_inline)) LAPSE_INLINE_ int
lapse_scope_open_named_(lapse_site *site, uintptr_t scope, const char *text, size_t length)
{
    return LAPSE_GATE_IS_OPEN_(site) ? lapse_scope_enter_named(site, scope, text, length) : 0;
}

extern __inline __attribute__((gnu_inline)) LAPSE_INLINE_ void lapse_scope_close_(const int *scope)
{
    if (*scope)
        lapse_scope_leave((uintptr_t)scope);
}

#define LAPSE_SCOPE_VARIABLE_ __attribute__((cleanup(lapse_scope_close_), unused)) const int
#define LAPSE_SCOPE_(scope, site)                                                                  \
    LAPSE_SCOPE_VARIABLE_ scope = lapse_scope_open_(LAPSE_SITE_AT_(site), (uintptr_t)(&(scope)))
#define LAPSE_SCOPE_BYTES_(scope, site, bytes)                                                     \
    LAPSE_SCOPE_VARIABLE_ scope = lapse_scope_open_bytes_(                                         \
        LAPSE_SITE_AT_(site), (uintptr_t)(&(scope)), LAPSE_AS_(uint64_t, bytes))
#define LAPSE_SCOPE_NAMED_(scope, site, text, length)                                              \
    LAPSE_SCOPE_VARIABLE_ scope =                                                                  \
        lapse_scope_open_named_(LAPSE_SITE_AT_(site), (uintptr_t)(&(scope)), text, length)

#else

/* MSVC's C has no cleanup attribute. Every mode of it quotes an undeclared name in its error. */
#define LAPSE_SCOPE_(scope, site)                                                                  \
    (void)this_C_compiler_has_no_scoped_zones__use_LAPSE_BEGIN_and_LAPSE_END
#define LAPSE_SCOPE_BYTES_(scope, site, bytes) LAPSE_SCOPE_(scope, site)
#define LAPSE_SCOPE_NAMED_(scope, site, text, length) LAPSE_SCOPE_(scope, site)

#endif

#endif

#define LAPSE_NAMED_SITE_(site, name, function)                                                    \
    LAPSE_CHECK_NAME_(site, name);                                                                 \
    LAPSE_CONSTANT_ const char *const LAPSE_OWN_(site, _text) = LAPSE_NAME_(name);                 \
    LAPSE_SITE_(site, LAPSE_OWN_(site, _text), 0u, function)
#define LAPSE_ZONE_(id, name)                                                                      \
    LAPSE_NAMED_SITE_(LAPSE_OWN_(lapse_site_, id), name, LAPSE_NULL_);                             \
    LAPSE_SCOPE_(LAPSE_OWN_(lapse_scope_, id), LAPSE_OWN_(lapse_site_, id))
#define LAPSE_ZONE_BYTES_(id, name, bytes)                                                         \
    LAPSE_NAMED_SITE_(LAPSE_OWN_(lapse_site_, id), name, LAPSE_NULL_);                             \
    LAPSE_SCOPE_BYTES_(LAPSE_OWN_(lapse_scope_, id), LAPSE_OWN_(lapse_site_, id), bytes)
#define LAPSE_ZONE_NAMED_(id, text, length)                                                        \
    LAPSE_SITE_(LAPSE_OWN_(lapse_site_, id), LAPSE_NULL_, 0u, LAPSE_NULL_);                        \
    LAPSE_SCOPE_NAMED_(LAPSE_OWN_(lapse_scope_, id), LAPSE_OWN_(lapse_site_, id), text, length)
/* `lapse cc` knows a marked function by the names of these variables, and takes its hooks out. */
#define LAPSE_FUNCTION_(id, name, kind)                                                            \
    LAPSE_SITE_(LAPSE_OWN_(lapse_function_site_, id), name, kind, LAPSE_NULL_);                    \
    LAPSE_SCOPE_(LAPSE_OWN_(lapse_function_scope_, id), LAPSE_OWN_(lapse_function_site_, id))

/*
 * Where an exception or a longjmp can land, an end says which function it is in. <setjmp.h> may be
 * included after this header, so its macros are looked for where the end stands.
 */
#define LAPSE_QUOTE_(text) #text
#define LAPSE_EXPANDS_(text) (sizeof LAPSE_QUOTE_(text) != sizeof #text)
#if defined(__cplusplus) && (defined(__cpp_exceptions) || defined(_CPPUNWIND))
#define LAPSE_MAY_FOLLOW_JUMP_ true
#else
#define LAPSE_MAY_FOLLOW_JUMP_ LAPSE_EXPANDS_((setjmp(0), _SETJMP_H, _SETJMP_H_, _BSD_SETJMP_H))
#endif
#ifdef __cplusplus
#define LAPSE_END_FLAGS_ 0u
#else
#define LAPSE_END_FLAGS_ LAPSE_END_PASSES_SCOPES_
#endif
#define LAPSE_END_(plain_end, flags)                                                               \
    (LAPSE_MAY_FOLLOW_JUMP_                                                                        \
         ? lapse_end_in(__FILE__, __LINE__, __func__, LAPSE_END_FLAGS_ | (flags))                  \
         : plain_end(__FILE__, __LINE__))

#define LAPSE_ZONE(name) LAPSE_ZONE_(__COUNTER__, name)
#define LAPSE_ZONE_BYTES(name, bytes) LAPSE_ZONE_BYTES_(__COUNTER__, name, bytes)
#define LAPSE_ZONE_NAMED(text, length) LAPSE_ZONE_NAMED_(__COUNTER__, text, length)
#define LAPSE_TEXT(text, length) lapse_set_text(text, length)
#define LAPSE_MESSAGE(text, length) lapse_add_message(text, length)
#define LAPSE_BYTES(bytes) lapse_add_bytes(LAPSE_AS_(uint64_t, bytes))
#define LAPSE_BEGIN(name)                                                                          \
    do {                                                                                           \
        LAPSE_NAMED_SITE_(lapse_begun_site_, name, __func__);                                      \
        lapse_enter(LAPSE_SITE_AT_(lapse_begun_site_));                                            \
    } while (0)
#define LAPSE_BEGIN_NAMED(text, length)                                                            \
    do {                                                                                           \
        LAPSE_SITE_(lapse_named_site_, LAPSE_NULL_, 0u, __func__);                                 \
        lapse_begin_named(LAPSE_SITE_AT_(lapse_named_site_), text, length);                        \
    } while (0)
#define LAPSE_END() LAPSE_END_(lapse_end, 0u)
#define LAPSE_END_PRINT() LAPSE_END_(lapse_end_print, LAPSE_END_PRINTS_)
#define LAPSE_FRAME() lapse_end_frame()
#define LAPSE_FRAME_NAMED(name) lapse_end_frame_named(name)
#define LAPSE_COUNTER(name, value)                                                                 \
    do {                                                                                           \
        LAPSE_NAMED_SITE_(lapse_counter_site_, name, LAPSE_NULL_);                                 \
        lapse_set_counter(LAPSE_SITE_AT_(lapse_counter_site_), LAPSE_AS_(double, value));          \
    } while (0)
#define LAPSE_THREAD_NAME(text) lapse_name_thread(text)
#define LAPSE_ALLOCATED(pool, block, size) lapse_allocated(pool, block, LAPSE_AS_(size_t, size))
#define LAPSE_FREED(pool, block) lapse_freed(pool, block)

#else /* !LAPSE_ENABLED */

/* Uses a value, so that it raises no warning, without evaluating it. */
#ifdef __cplusplus
#define LAPSE_NULL_ nullptr
#define LAPSE_NOTHING_ static_cast<void>(0)
#define LAPSE_IGNORE_(value) (false ? static_cast<void>(value) : LAPSE_NOTHING_)
#else
#define LAPSE_NULL_ NULL
#define LAPSE_NOTHING_ ((void)0)
#define LAPSE_IGNORE_(value) (0 ? (void)(value) : LAPSE_NOTHING_)
#endif

#define LAPSE_IGNORE_BOTH_(first, second)                                                          \
    do {                                                                                           \
        LAPSE_IGNORE_(first);                                                                      \
        LAPSE_IGNORE_(second);                                                                     \
    } while (0)
#define LAPSE_IGNORE_NAMED_(name, value)                                                           \
    do {                                                                                           \
        LAPSE_CHECK_NAME_(lapse_site, name);                                                       \
        LAPSE_IGNORE_BOTH_(LAPSE_NAME_(name), value);                                              \
    } while (0)

#define LAPSE_ZONE(name) LAPSE_IGNORE_NAMED_(name, 0)
#define LAPSE_FUNCTION() LAPSE_NOTHING_
#define LAPSE_ZONE_BYTES(name, bytes) LAPSE_IGNORE_NAMED_(name, bytes)
#define LAPSE_ZONE_NAMED(text, length) LAPSE_IGNORE_BOTH_(text, length)
#define LAPSE_TEXT(text, length) LAPSE_IGNORE_BOTH_(text, length)
#define LAPSE_VALUE(number) LAPSE_IGNORE_(number)
#define LAPSE_MESSAGE(text, length) LAPSE_IGNORE_BOTH_(text, length)
#define LAPSE_BYTES(bytes) LAPSE_IGNORE_(bytes)
#define LAPSE_BEGIN(name) LAPSE_ZONE(name)
#define LAPSE_BEGIN_NAMED(text, length) LAPSE_IGNORE_BOTH_(text, length)
#define LAPSE_END() LAPSE_NOTHING_
#define LAPSE_END_PRINT() LAPSE_NOTHING_
#define LAPSE_FRAME() LAPSE_NOTHING_
#define LAPSE_FRAME_NAMED(name) LAPSE_IGNORE_(name)
#define LAPSE_COUNTER(name, value) LAPSE_IGNORE_NAMED_(name, value)
#define LAPSE_THREAD_NAME(text) LAPSE_IGNORE_(text)
#define LAPSE_ALLOCATED(pool, block, size)                                                         \
    do {                                                                                           \
        LAPSE_IGNORE_BOTH_(pool, block);                                                           \
        LAPSE_IGNORE_(size);                                                                       \
    } while (0)
#define LAPSE_FREED(pool, block) LAPSE_IGNORE_BOTH_(pool, block)

#if defined(__GNUC__) || defined(__clang__)
#define LAPSE_STUB_ static inline __attribute__((always_inline, unused))
#else
#define LAPSE_STUB_ static __inline
#endif

LAPSE_STUB_ int lapse_configure(const char *variable, const char *value)
{
    LAPSE_IGNORE_(variable);
    LAPSE_IGNORE_(value);
    return 0;
}

LAPSE_STUB_ int lapse_use_clock(uint64_t (*read)(void), uint64_t ticks_per_second)
{
    LAPSE_IGNORE_(read);
    LAPSE_IGNORE_(ticks_per_second);
    return 0;
}

LAPSE_STUB_ void lapse_set_recording(int on)
{
    LAPSE_IGNORE_(on);
}

LAPSE_STUB_ void lapse_clear(void)
{
}

LAPSE_STUB_ void lapse_print(FILE *to)
{
    LAPSE_IGNORE_(to);
}

LAPSE_STUB_ int lapse_save(const char *path)
{
    LAPSE_IGNORE_(path);
    return 0;
}

LAPSE_STUB_ void lapse_set_sink(void (*write)(const char *line, void *context), void *context)
{
    LAPSE_IGNORE_(write);
    LAPSE_IGNORE_(context);
}

LAPSE_STUB_ lapse_site *lapse_site_create(const char *name, size_t length)
{
    LAPSE_IGNORE_(name);
    LAPSE_IGNORE_(length);
    return LAPSE_NULL_;
}

LAPSE_STUB_ void lapse_enter(lapse_site *site)
{
    LAPSE_IGNORE_(site);
}

LAPSE_STUB_ void lapse_leave(void)
{
}

LAPSE_STUB_ lapse_fiber *lapse_fiber_create(const char *name)
{
    LAPSE_IGNORE_(name);
    return LAPSE_NULL_;
}

LAPSE_STUB_ lapse_fiber *lapse_fiber_switch(lapse_fiber *to)
{
    LAPSE_IGNORE_(to);
    return LAPSE_NULL_;
}

LAPSE_STUB_ void lapse_fiber_destroy(lapse_fiber *fiber)
{
    LAPSE_IGNORE_(fiber);
}

#endif /* LAPSE_ENABLED */
#endif /* LAPSE_H */
