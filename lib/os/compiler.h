/* Linkage, inlining and the atomic accesses that the whole library uses. */
#ifndef LAPSE_OS_COMPILER_H
#define LAPSE_OS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The library is built as one unit, so that a host sees none of its inner names. */
#ifdef LAPSE_ONE_UNIT
#define INTERNAL static __attribute__((unused))
#define INTERNAL_DEFINITION static
#else
#define INTERNAL extern
#define INTERNAL_DEFINITION
#endif

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define IS_THREAD_SANITIZED
#endif
#elif defined(__SANITIZE_THREAD__)
#define IS_THREAD_SANITIZED
#endif

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
/* Starting on a cache line takes a tenth off the cheapest zone. */
#define HOT_FUNCTION __attribute__((noinline, aligned(64)))
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#endif
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ASSUMED_NONZERO(value) ((value) ? (value) : (__builtin_unreachable(), (value)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The stack pointer of this function's caller, or a little below it. */
#define CALLER_STACK() ((uintptr_t)__builtin_dwarf_cfa())

#define load_relaxed(place) __atomic_load_n(place, __ATOMIC_RELAXED)
#define load_acquire(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define store_relaxed(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)
#define store_release(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define fetch_and_add(place, amount) __atomic_fetch_add(place, amount, __ATOMIC_ACQ_REL)
#define compare_and_swap(place, expected, value)                                                   \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
/* For a word with one writer: readers never see half of it, and it costs no lock. */
#define add_alone(place, amount) store_relaxed(place, load_relaxed(place) + (amount))
/* The same, after all earlier stores. Compilers give an atomic one three instructions for one. */
#if defined(__x86_64__) && !defined(IS_THREAD_SANITIZED)
#define add_in_order(place, amount) (signal_fence(), (void)(*(place) += (amount)), signal_fence())
#else
#define add_in_order(place, amount) store_release(place, load_relaxed(place) + (amount))
#endif
/* Orders this thread's accesses as its own signal handlers see them. */
#define signal_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Orders earlier reads before later ones. ThreadSanitizer's builds by gcc refuse fences. */
static inline void read_fence(void)
{
#ifndef __SANITIZE_THREAD__
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
}

static inline uint64_t smaller_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Clocks wrap and step back, so a later time is one at a positive signed distance. */
static inline uint64_t ticks_since(uint64_t now, uint64_t then)
{
    return (int64_t)(now - then) > 0 ? now - then : 0;
}

static inline uint64_t round_up_to(uint64_t size, uint64_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

static inline uint64_t hash_bytes(uint64_t seed, const char *bytes, size_t length)
{
    /* Mixed first, or its lowest byte would cancel out against the first of the bytes. */
    uint64_t hash = (seed ^ (seed >> 32)) * 0x9e3779b97f4a7c15u;
    hash ^= (hash >> 32) ^ 0xcbf29ce484222325u;
    for (size_t i = 0; i < length; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it cannot follow a number's bytes. */
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3u;
    return (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15u;
}

#endif
