/* Tracy's macros for Vulkan, which leave no code. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_VULKAN_HPP
#define LAPSE_TRACY_VULKAN_HPP

#include "../client/lapse_gpu.hpp"

LAPSE_TRACY_GPU_TYPES_(VkCtx, TracyVkCtx);

#define TracyVkContext(...) LAPSE_TRACY_GPU_CONTEXT_(VkCtx, __VA_ARGS__)
#define TracyVkContextCalibrated(...) LAPSE_TRACY_GPU_CONTEXT_(VkCtx, __VA_ARGS__)
#define TracyVkContextHostCalibrated(...) LAPSE_TRACY_GPU_CONTEXT_(VkCtx, __VA_ARGS__)
#define TracyVkContextName(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyVkCollect(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyVkCollectHost(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyVkDestroy(...) LAPSE_TRACY_DROP_(__VA_ARGS__);

#define TracyVkZone LAPSE_TRACY_GPU_ZONE_
#define TracyVkZoneC LAPSE_TRACY_GPU_ZONE_
#define TracyVkZoneS LAPSE_TRACY_GPU_ZONE_
#define TracyVkZoneCS LAPSE_TRACY_GPU_ZONE_
#define TracyVkNamedZone LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyVkNamedZoneC LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyVkNamedZoneS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyVkNamedZoneCS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyVkZoneTransient LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyVkZoneTransientS LAPSE_TRACY_GPU_NAMED_ZONE_

#endif
