/*
 * What lapse's versions of Tracy's headers are built from, in C and in C++.
 *
 * There are three states. Without TRACY_ENABLE a macro drops its arguments unread, as they may name
 * things that exist only with it. With TRACY_ENABLE and -DLAPSE_ENABLED=0 every type and variable
 * exists, but the library is never called. Otherwise the macros record.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_TRACY_BASE_H
#define LAPSE_TRACY_BASE_H

/* By its path, so that this folder is the only one that a build must name. */
#include "../../lapse_tracy.h"

#include <stdarg.h>
#include <string.h>

#if defined(TRACY_ENABLE) && LAPSE_ENABLED
#define LAPSE_TRACY_RECORDS_ 1
#else
#define LAPSE_TRACY_RECORDS_ 0
#endif

/* These leave no function for `lapse cc` to hook, and a C function that is inline may call them. */
#if defined(__GNUC__) || defined(__clang__)
#define LAPSE_TRACY_UNHOOKED_ __attribute__((no_instrument_function, unused))
#define LAPSE_TRACY_FORMAT_(text, first) __attribute__((format(__printf__, text, first)))
#ifdef __cplusplus
#define LAPSE_TRACY_INLINE_ __attribute__((always_inline)) LAPSE_TRACY_UNHOOKED_ inline
#else
#define LAPSE_TRACY_INLINE_                                                                        \
    extern __inline __attribute__((gnu_inline, always_inline)) LAPSE_TRACY_UNHOOKED_
#endif
#else
#define LAPSE_TRACY_UNHOOKED_
#define LAPSE_TRACY_FORMAT_(text, first)
#define LAPSE_TRACY_INLINE_ __inline
#endif
/* Unlike those, this kind has an address that a program may take. */
#define LAPSE_TRACY_STATIC_ static __inline LAPSE_TRACY_UNHOOKED_

/* LAPSE_TRACY_IGNORE_ uses its arguments, so that none raises a warning, but evaluates none. */
#ifdef __cplusplus
extern "C++" {
template <typename... Values> LAPSE_TRACY_INLINE_ void lapse_tracy_use_(const Values &...) noexcept
{
}
template <typename To, typename From> LAPSE_TRACY_INLINE_ To lapse_tracy_as_(From value) noexcept
{
    return static_cast<To>(value);
}
}
#define LAPSE_TRACY_NOTHING_ static_cast<void>(0)
#define LAPSE_TRACY_AS_(type, value) lapse_tracy_as_<type>(value)
#else
void lapse_tracy_use_(int first, ...); /* never called, and defined nowhere */
#define LAPSE_TRACY_NOTHING_ ((void)0)
#define LAPSE_TRACY_AS_(type, value) ((type)(value))
#endif
#define LAPSE_TRACY_IGNORE_(...) (0 ? lapse_tracy_use_(0, __VA_ARGS__) : LAPSE_TRACY_NOTHING_)

/* For a statement, and for a value. */
#ifdef TRACY_ENABLE
#define LAPSE_TRACY_DO_(...) (__VA_ARGS__)
#define LAPSE_TRACY_EITHER_(enabled, disabled) (enabled)
#else
#define LAPSE_TRACY_DO_(...) LAPSE_TRACY_NOTHING_
#define LAPSE_TRACY_EITHER_(enabled, disabled) (disabled)
#endif

/* For what has no meaning in lapse. */
#define LAPSE_TRACY_DROP_(...) LAPSE_TRACY_DO_(LAPSE_TRACY_IGNORE_(__VA_ARGS__))

/* Calls a function of the library. LAPSE_TRACY_ASK_ takes a whole call, and is 0 without it. */
#if LAPSE_TRACY_RECORDS_
#define LAPSE_TRACY_CALL_(function, ...) function(__VA_ARGS__)
#define LAPSE_TRACY_ASK_(call) call
#else
#define LAPSE_TRACY_CALL_(function, ...) LAPSE_TRACY_DROP_(__VA_ARGS__)
#define LAPSE_TRACY_ASK_(call) 0
#endif

/* What both languages' macros come to. */
#define LAPSE_TRACY_END_FRAME_(name) LAPSE_TRACY_CALL_(lapse_end_frame_named, name)
#define LAPSE_TRACY_START_FRAME_(name) LAPSE_TRACY_CALL_(lapse_tracy_start_frame, name)
#define LAPSE_TRACY_PLOT_(name, value)                                                             \
    LAPSE_TRACY_CALL_(lapse_set_counter_named, name, LAPSE_TRACY_AS_(double, value))
#define LAPSE_TRACY_MESSAGE_(text, size) LAPSE_TRACY_CALL_(lapse_add_message, text, size)
#define LAPSE_TRACY_WHOLE_MESSAGE_(text) LAPSE_TRACY_DO_(lapse_tracy_add_whole_message_(text))
#define LAPSE_TRACY_ALLOCATED_(block, size, pool)                                                  \
    LAPSE_TRACY_CALL_(lapse_allocated, pool, block, size)
#define LAPSE_TRACY_FREED_(block, pool) LAPSE_TRACY_CALL_(lapse_freed, pool, block)
#define LAPSE_TRACY_DISCARDED_(pool) LAPSE_TRACY_FREED_(LAPSE_ALL_BLOCKS, pool)
#define LAPSE_TRACY_FIBER_(name) LAPSE_TRACY_CALL_(lapse_tracy_enter_fiber, name)
/* One of those, from a macro that also takes a colour, a depth or a hint. */
#define LAPSE_TRACY_DESPITE_(action, ...) LAPSE_TRACY_DO_(LAPSE_TRACY_IGNORE_(__VA_ARGS__), action)

/* A program may define these first. */
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine __LINE__
#endif
#ifndef TracyFunction
#define TracyFunction __func__
#define LAPSE_TRACY_CHOOSES_FUNCTION_
#endif

#ifdef TRACY_ENABLE

#ifndef TracyConcat
#define TracyConcat(first, second) LAPSE_OWN_(first, second)
#endif
#ifndef TracyConcatIndirect
#define TracyConcatIndirect(first, second) first##second
#endif
#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif

LAPSE_TRACY_INLINE_ size_t lapse_tracy_length_(const char *text)
{
    return text ? strlen(text) : 0;
}

LAPSE_TRACY_INLINE_ void lapse_tracy_add_whole_message_(const char *text)
{
    LAPSE_TRACY_MESSAGE_(text, lapse_tracy_length_(text));
}

/* Longer than any label, so that it is the library that cuts it, between characters. */
struct lapse_tracy_text_ {
    char bytes[320];
    size_t length;
};

/* It is static because mingw's vsnprintf is. */
LAPSE_TRACY_FORMAT_(2, 0)
LAPSE_TRACY_STATIC_ void lapse_tracy_format_(struct lapse_tracy_text_ *text, const char *format,
                                             va_list values)
{
    text->length =
        vsnprintf(text->bytes, sizeof text->bytes, format, values) < 0 ? 0 : strlen(text->bytes);
}

/* The site of a place that is described at run time. Without a name, it is the function's. */
LAPSE_TRACY_INLINE_ lapse_site *lapse_tracy_site_of_(uint32_t line, const char *file,
                                                     size_t file_length, const char *function,
                                                     size_t function_length, const char *name,
                                                     size_t name_length)
{
#if LAPSE_ENABLED
    return name && name_length > 0
               ? lapse_tracy_site(name, name_length, 0, file, file_length, line)
               : lapse_tracy_site(function, function_length, LAPSE_SITE_FUNCTION_, file,
                                  file_length, line);
#else
    LAPSE_TRACY_IGNORE_(line, file, file_length, function, function_length, name, name_length);
    return LAPSE_NULL_;
#endif
}

/* The same from either language's record of a place, whose fields are called alike. */
#define LAPSE_TRACY_SITE_OF_RECORD_(place)                                                         \
    lapse_tracy_site_of_((place)->line, (place)->file, lapse_tracy_length_((place)->file),         \
                         (place)->function, lapse_tracy_length_((place)->function), (place)->name, \
                         lapse_tracy_length_((place)->name))

#endif /* TRACY_ENABLE */
#endif /* LAPSE_TRACY_BASE_H */
