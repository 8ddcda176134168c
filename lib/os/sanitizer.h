/*
 * In a host that is built with ThreadSanitizer, the sanitizer sees this library's calls to memcpy
 * and mmap but not the atomics that order them. So the library hides what it writes that way.
 */
#ifndef LAPSE_OS_SANITIZER_H
#define LAPSE_OS_SANITIZER_H

#include "os/compiler.h"

#include <string.h>

/* Other systems' linkers refuse a weak name that nothing defines. */
#if defined(__ELF__) && !defined(IS_THREAD_SANITIZED)
#define MAY_MEET_SANITIZER
__attribute__((weak, visibility("default"))) void AnnotateIgnoreWritesBegin(const char *file,
                                                                            int line);
__attribute__((weak, visibility("default"))) void AnnotateIgnoreWritesEnd(const char *file,
                                                                          int line);
#endif
#ifdef __ELF__
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's own name. */
__attribute__((weak, visibility("default"))) void __lsan_ignore_object(const void *block);
#endif

/* Calls with true and false pair up, and may nest. */
static inline void hide_from_sanitizer(bool hides)
{
#ifndef MAY_MEET_SANITIZER
    (void)hides;
#else
    if (AnnotateIgnoreWritesBegin && AnnotateIgnoreWritesEnd)
        (hides ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd)("", 0);
#endif
}

/* For a block from malloc whose only pointer may lie where LeakSanitizer does not look. */
static inline void hide_from_leak_check(const void *block)
{
#ifndef __ELF__
    (void)block;
#else
    if (__lsan_ignore_object)
        __lsan_ignore_object(block);
#endif
}

/* memcpy into memory that other threads will read. */
static inline void copy_for_others(void *to, const void *from, size_t size)
{
    hide_from_sanitizer(true);
    memcpy(to, from, size);
    hide_from_sanitizer(false);
}

#endif
