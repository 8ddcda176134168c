/* Tracy's macros for OpenCL, which leave no code. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_OPENCL_HPP
#define LAPSE_TRACY_OPENCL_HPP

#include "../client/lapse_gpu.hpp"

LAPSE_TRACY_GPU_TYPES_(OpenCLCtx, TracyCLCtx);

#define TracyCLContext(...) LAPSE_TRACY_GPU_CONTEXT_(OpenCLCtx, __VA_ARGS__)
#define TracyCLContextName(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCLCollect(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCLDestroy(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCLZoneSetEvent(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCLNamedZoneSetEvent(variable, event) LAPSE_TRACY_DROP_(event);

#define TracyCLZone LAPSE_TRACY_GPU_ZONE_
#define TracyCLZoneC LAPSE_TRACY_GPU_ZONE_
#define TracyCLZoneS LAPSE_TRACY_GPU_ZONE_
#define TracyCLZoneCS LAPSE_TRACY_GPU_ZONE_
#define TracyCLNamedZone LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyCLNamedZoneC LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyCLNamedZoneS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyCLNamedZoneCS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyCLZoneTransient LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyCLZoneTransientS LAPSE_TRACY_GPU_NAMED_ZONE_

#endif
