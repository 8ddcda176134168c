/* Tracy's macros for Direct3D 12, which leave no code. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_D3D12_HPP
#define LAPSE_TRACY_D3D12_HPP

#include "../client/lapse_gpu.hpp"

LAPSE_TRACY_GPU_TYPES_(D3D12QueueCtx, TracyD3D12Ctx);

#define TracyD3D12Context(...) LAPSE_TRACY_GPU_CONTEXT_(D3D12QueueCtx, __VA_ARGS__)
#define TracyD3D12ContextName(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyD3D12Collect(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyD3D12Destroy(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyD3D12NewFrame(...) LAPSE_TRACY_DROP_(__VA_ARGS__);

#define TracyD3D12Zone LAPSE_TRACY_GPU_ZONE_
#define TracyD3D12ZoneC LAPSE_TRACY_GPU_ZONE_
#define TracyD3D12ZoneS LAPSE_TRACY_GPU_ZONE_
#define TracyD3D12ZoneCS LAPSE_TRACY_GPU_ZONE_
#define TracyD3D12NamedZone LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D12NamedZoneC LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D12NamedZoneS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D12NamedZoneCS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D12ZoneTransient LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D12ZoneTransientS LAPSE_TRACY_GPU_NAMED_ZONE_

#endif
