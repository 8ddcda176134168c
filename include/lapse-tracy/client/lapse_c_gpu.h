/* The GPU functions of Tracy's C interface, which do nothing here. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_C_GPU_H
#define LAPSE_TRACY_C_GPU_H

#include "lapse_c_functions.h"

#ifdef TRACY_ENABLE

/* Programs fill these in by position as well as by name. */
// clang-format off
struct ___tracy_gpu_new_context_data {
    int64_t gpuTime; float period; uint8_t context, flags, type;
};
struct ___tracy_gpu_context_name_data { uint8_t context; const char *name; uint16_t len; };
struct ___tracy_gpu_zone_begin_data { uint64_t srcloc; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_zone_begin_callstack_data {
    uint64_t srcloc; int32_t depth; uint16_t queryId; uint8_t context;
};
struct ___tracy_gpu_zone_end_data { uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_time_data { int64_t gpuTime; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_time_sync_data { int64_t gpuTime; uint8_t context; };
struct ___tracy_gpu_calibration_data { int64_t gpuTime, cpuDelta; uint8_t context; };

#define LAPSE_TRACY_DEFINE_GPU_(name, type)                                                        \
    LAPSE_TRACY_DEFINE_(emit_gpu_##name, (struct ___tracy_gpu_##type##_data data),                 \
                        LAPSE_TRACY_IGNORE_(data))                                                 \
    LAPSE_TRACY_DEFINE_(emit_gpu_##name##_serial, (struct ___tracy_gpu_##type##_data data),        \
                        LAPSE_TRACY_IGNORE_(data))

LAPSE_TRACY_DEFINE_GPU_(new_context, new_context)
LAPSE_TRACY_DEFINE_GPU_(context_name, context_name)
LAPSE_TRACY_DEFINE_GPU_(zone_begin, zone_begin)
LAPSE_TRACY_DEFINE_GPU_(zone_begin_alloc, zone_begin)
LAPSE_TRACY_DEFINE_GPU_(zone_begin_callstack, zone_begin_callstack)
LAPSE_TRACY_DEFINE_GPU_(zone_begin_alloc_callstack, zone_begin_callstack)
LAPSE_TRACY_DEFINE_GPU_(zone_end, zone_end)
LAPSE_TRACY_DEFINE_GPU_(time, time)
LAPSE_TRACY_DEFINE_GPU_(time_sync, time_sync)
LAPSE_TRACY_DEFINE_GPU_(calibration, calibration)
// clang-format on

#endif /* TRACY_ENABLE */
#endif
