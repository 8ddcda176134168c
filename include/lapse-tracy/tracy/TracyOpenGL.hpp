/* Tracy's macros for OpenGL, which leave no code. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_OPENGL_HPP
#define LAPSE_TRACY_OPENGL_HPP

#include "../client/lapse_gpu.hpp"

#define TracyGpuContext LAPSE_TRACY_NOTHING_;
#define TracyGpuContextName(name, size) LAPSE_TRACY_DROP_(name, size);
#define TracyGpuCollect LAPSE_TRACY_NOTHING_;

#define LAPSE_TRACY_GL_NAMED_ZONE_(variable, ...) LAPSE_TRACY_GPU_ZONE_(__VA_ARGS__)

#define TracyGpuZone LAPSE_TRACY_GPU_ZONE_
#define TracyGpuZoneC LAPSE_TRACY_GPU_ZONE_
#define TracyGpuZoneS LAPSE_TRACY_GPU_ZONE_
#define TracyGpuZoneCS LAPSE_TRACY_GPU_ZONE_
#define TracyGpuNamedZone LAPSE_TRACY_GL_NAMED_ZONE_
#define TracyGpuNamedZoneC LAPSE_TRACY_GL_NAMED_ZONE_
#define TracyGpuNamedZoneS LAPSE_TRACY_GL_NAMED_ZONE_
#define TracyGpuNamedZoneCS LAPSE_TRACY_GL_NAMED_ZONE_
#define TracyGpuZoneTransient LAPSE_TRACY_GL_NAMED_ZONE_
#define TracyGpuZoneTransientS LAPSE_TRACY_GL_NAMED_ZONE_

#endif
