/*
 * The types of Tracy's C interface, and the functions that programs call without its macros. All
 * are inline, so that the library exports none of Tracy's names.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_TRACY_C_FUNCTIONS_H
#define LAPSE_TRACY_C_FUNCTIONS_H

#include "../common/lapse_base.h"

enum TracyPlotFormatEnum {
    TracyPlotFormatNumber,
    TracyPlotFormatMemory,
    TracyPlotFormatPercentage,
    TracyPlotFormatWatt
};

typedef const void *TracyCLockCtx;
typedef const void *TracyCSharedLockCtx;

LAPSE_TRACY_STATIC_ void ___tracy_set_thread_name(const char *name)
{
    LAPSE_TRACY_IGNORE_(name);
    LAPSE_TRACY_CALL_(lapse_name_thread, name);
}

/* A function, so that a program may ignore the result without a warning. */
LAPSE_TRACY_INLINE_ int lapse_tracy_cannot_sample_(void)
{
    return 0;
}

#ifndef TRACY_ENABLE

typedef const void *TracyCZoneCtx;

#else

struct ___tracy_source_location_data {
    const char *name;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;
};

/* Zones end in the reverse order of their beginnings, so an end needs no id. */
typedef struct ___tracy_c_zone_context {
    uint32_t id;
    int32_t active;
} TracyCZoneCtx;

/* What the macros call. */

LAPSE_TRACY_INLINE_ TracyCZoneCtx lapse_tracy_begin_(lapse_site *site, int32_t active)
{
    TracyCZoneCtx context = {0, active};
    if (active)
        LAPSE_TRACY_CALL_(lapse_enter, site);
    return context;
}

/* A macro may be given a null name, which stands for the function's. */
LAPSE_TRACY_INLINE_ TracyCZoneCtx lapse_tracy_begin_macro_(lapse_site *site, int32_t active)
{
    if (active && !site->name)
        site = lapse_tracy_site_of_(site->line, site->file, strlen(site->file), site->function,
                                    strlen(site->function), LAPSE_NULL_, 0);
    return lapse_tracy_begin_(site, active);
}

LAPSE_TRACY_INLINE_ void lapse_tracy_end_(TracyCZoneCtx context, const char *file, int line)
{
    if (context.active)
        LAPSE_TRACY_CALL_(lapse_end, file, line);
}

LAPSE_TRACY_INLINE_ void lapse_tracy_text_to_(TracyCZoneCtx context, const char *text, size_t size)
{
    if (context.active)
        LAPSE_TRACY_CALL_(lapse_add_text, text, size);
}

LAPSE_TRACY_INLINE_ void lapse_tracy_value_to_(TracyCZoneCtx context, uint64_t value)
{
    if (context.active)
        LAPSE_TRACY_CALL_(lapse_set_value, value, 0);
}

LAPSE_TRACY_FORMAT_(2, 3)
LAPSE_TRACY_STATIC_ void lapse_tracy_format_to_(TracyCZoneCtx context, const char *format, ...)
{
    struct lapse_tracy_text_ text;
    va_list values;
    if (!context.active)
        return;
    va_start(values, format);
    lapse_tracy_format_(&text, format, values);
    va_end(values);
    lapse_tracy_text_to_(context, text.bytes, text.length);
}

/* Zones. An allocated place is a site, which lasts. Later versions of Tracy add a colour. */

LAPSE_TRACY_STATIC_ uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file,
                                                        size_t file_size, const char *function,
                                                        size_t function_size, const char *name,
                                                        size_t name_size, ...)
{
    uint64_t place = 0;
    lapse_site *site =
        lapse_tracy_site_of_(line, file, file_size, function, function_size, name, name_size);
    memcpy(&place, &site, sizeof(lapse_site *));
    return place;
}

LAPSE_TRACY_STATIC_ uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file,
                                                   size_t file_size, const char *function,
                                                   size_t function_size, ...)
{
    return ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, "", 0);
}

LAPSE_TRACY_STATIC_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t place, int32_t active)
{
    lapse_site *site;
    memcpy(&site, &place, sizeof(lapse_site *));
    return lapse_tracy_begin_(site, active);
}

LAPSE_TRACY_STATIC_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t place,
                                                                           int32_t depth,
                                                                           int32_t active)
{
    LAPSE_TRACY_IGNORE_(depth);
    return ___tracy_emit_zone_begin_alloc(place, active);
}

LAPSE_TRACY_STATIC_ TracyCZoneCtx
___tracy_emit_zone_begin(const struct ___tracy_source_location_data *place, int32_t active)
{
    return lapse_tracy_begin_(active ? LAPSE_TRACY_SITE_OF_RECORD_(place) : LAPSE_NULL_, active);
}

LAPSE_TRACY_STATIC_ TracyCZoneCtx ___tracy_emit_zone_begin_callstack(
    const struct ___tracy_source_location_data *place, int32_t depth, int32_t active)
{
    LAPSE_TRACY_IGNORE_(depth);
    return ___tracy_emit_zone_begin(place, active);
}

/* The viewer and the clock. */

LAPSE_TRACY_STATIC_ int32_t ___tracy_connected(void)
{
    return LAPSE_TRACY_ASK_(lapse_tracy_is_recording());
}

LAPSE_TRACY_STATIC_ int32_t ___tracy_profiler_started(void)
{
    return 1;
}

LAPSE_TRACY_STATIC_ int64_t ___tracy_get_time(void)
{
    return LAPSE_TRACY_ASK_(lapse_tracy_now_ns());
}

/* The rest return nothing. Each row has a name without its prefix, the parameters, and the body. */
#define LAPSE_TRACY_DEFINE_(name, parameters, body)                                                \
    LAPSE_TRACY_STATIC_ void ___tracy_##name parameters                                            \
    {                                                                                              \
        body;                                                                                      \
    }

// clang-format off
LAPSE_TRACY_DEFINE_(startup_profiler, (void), LAPSE_TRACY_NOTHING_)
LAPSE_TRACY_DEFINE_(shutdown_profiler, (void), LAPSE_TRACY_NOTHING_)

LAPSE_TRACY_DEFINE_(emit_zone_end, (TracyCZoneCtx zone), lapse_tracy_end_(zone, LAPSE_NULL_, 0))
LAPSE_TRACY_DEFINE_(emit_zone_text, (TracyCZoneCtx zone, const char *text, size_t size),
    lapse_tracy_text_to_(zone, text, size))
LAPSE_TRACY_DEFINE_(emit_zone_name, (TracyCZoneCtx zone, const char *text, size_t size),
    lapse_tracy_text_to_(zone, text, size))
LAPSE_TRACY_DEFINE_(emit_zone_value, (TracyCZoneCtx zone, uint64_t value),
    lapse_tracy_value_to_(zone, value))
LAPSE_TRACY_DEFINE_(emit_zone_color, (TracyCZoneCtx zone, uint32_t color),
    LAPSE_TRACY_IGNORE_(zone, color))

LAPSE_TRACY_DEFINE_(emit_frame_mark, (const char *name), LAPSE_TRACY_END_FRAME_(name))
LAPSE_TRACY_DEFINE_(emit_frame_mark_start, (const char *name), LAPSE_TRACY_START_FRAME_(name))
LAPSE_TRACY_DEFINE_(emit_frame_mark_end, (const char *name), LAPSE_TRACY_END_FRAME_(name))
LAPSE_TRACY_DEFINE_(emit_frame_image,
    (const void *image, uint16_t width, uint16_t height, uint8_t lag, int32_t flips),
    LAPSE_TRACY_IGNORE_(image, width, height, lag, flips))

LAPSE_TRACY_DEFINE_(emit_plot, (const char *name, double value), LAPSE_TRACY_PLOT_(name, value))
LAPSE_TRACY_DEFINE_(emit_plot_float, (const char *name, float value),
    LAPSE_TRACY_PLOT_(name, value))
LAPSE_TRACY_DEFINE_(emit_plot_int, (const char *name, int64_t value),
    LAPSE_TRACY_PLOT_(name, value))
LAPSE_TRACY_DEFINE_(emit_plot_config,
    (const char *name, int32_t format, int32_t steps, int32_t fills, uint32_t color),
    LAPSE_TRACY_IGNORE_(name, format, steps, fills, color))

LAPSE_TRACY_DEFINE_(emit_message, (const char *text, size_t size, int32_t depth),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_MESSAGE_(text, size), depth))
LAPSE_TRACY_DEFINE_(emit_messageC, (const char *text, size_t size, uint32_t color, int32_t depth),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_MESSAGE_(text, size), color, depth))
LAPSE_TRACY_DEFINE_(emit_messageL, (const char *text, int32_t depth),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_WHOLE_MESSAGE_(text), depth))
LAPSE_TRACY_DEFINE_(emit_messageLC, (const char *text, uint32_t color, int32_t depth),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_WHOLE_MESSAGE_(text), color, depth))
LAPSE_TRACY_DEFINE_(emit_message_appinfo, (const char *text, size_t size),
    LAPSE_TRACY_MESSAGE_(text, size))

LAPSE_TRACY_DEFINE_(emit_memory_alloc, (const void *block, size_t size, int32_t secure),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_ALLOCATED_(block, size, LAPSE_NULL_), secure))
LAPSE_TRACY_DEFINE_(emit_memory_alloc_named,
    (const void *block, size_t size, int32_t secure, const char *pool),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_ALLOCATED_(block, size, pool), secure))
LAPSE_TRACY_DEFINE_(emit_memory_alloc_callstack,
    (const void *block, size_t size, int32_t depth, int32_t secure),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_ALLOCATED_(block, size, LAPSE_NULL_), depth, secure))
LAPSE_TRACY_DEFINE_(emit_memory_alloc_callstack_named,
    (const void *block, size_t size, int32_t depth, int32_t secure, const char *pool),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_ALLOCATED_(block, size, pool), depth, secure))
LAPSE_TRACY_DEFINE_(emit_memory_free, (const void *block, int32_t secure),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_FREED_(block, LAPSE_NULL_), secure))
LAPSE_TRACY_DEFINE_(emit_memory_free_named, (const void *block, int32_t secure, const char *pool),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_FREED_(block, pool), secure))
LAPSE_TRACY_DEFINE_(emit_memory_free_callstack, (const void *block, int32_t depth, int32_t secure),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_FREED_(block, LAPSE_NULL_), depth, secure))
LAPSE_TRACY_DEFINE_(emit_memory_free_callstack_named,
    (const void *block, int32_t depth, int32_t secure, const char *pool),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_FREED_(block, pool), depth, secure))
LAPSE_TRACY_DEFINE_(emit_memory_discard, (const char *pool, int32_t secure),
    LAPSE_TRACY_DESPITE_(LAPSE_TRACY_DISCARDED_(pool), secure))

LAPSE_TRACY_DEFINE_(fiber_enter, (const char *name), LAPSE_TRACY_FIBER_(name))
LAPSE_TRACY_DEFINE_(fiber_leave, (void), LAPSE_TRACY_FIBER_(LAPSE_NULL_))
// clang-format on

#endif /* TRACY_ENABLE */
#endif
