/* Tracy's macros for Direct3D 11, which leave no code. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_D3D11_HPP
#define LAPSE_TRACY_D3D11_HPP

#include "../client/lapse_gpu.hpp"

LAPSE_TRACY_GPU_TYPES_(D3D11Ctx, TracyD3D11Ctx);

#define TracyD3D11Context(...) LAPSE_TRACY_GPU_CONTEXT_(D3D11Ctx, __VA_ARGS__)
#define TracyD3D11ContextName(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyD3D11Collect(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyD3D11NewFrame(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyD3D11Destroy(...) LAPSE_TRACY_DROP_(__VA_ARGS__);

#define TracyD3D11Zone LAPSE_TRACY_GPU_ZONE_
#define TracyD3D11ZoneC LAPSE_TRACY_GPU_ZONE_
#define TracyD3D11ZoneS LAPSE_TRACY_GPU_ZONE_
#define TracyD3D11ZoneCS LAPSE_TRACY_GPU_ZONE_
#define TracyD3D11NamedZone LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D11NamedZoneC LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D11NamedZoneS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D11NamedZoneCS LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D11ZoneTransient LAPSE_TRACY_GPU_NAMED_ZONE_
#define TracyD3D11ZoneTransientS LAPSE_TRACY_GPU_NAMED_ZONE_

#endif
