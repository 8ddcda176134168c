/* Tracy's macros for CUDA, which leave no code. SPDX-License-Identifier: MIT */
#ifndef LAPSE_TRACY_CUDA_HPP
#define LAPSE_TRACY_CUDA_HPP

#include "../client/lapse_gpu.hpp"

LAPSE_TRACY_GPU_TYPES_(CUDACtx, TracyCUDACtx);

#define TracyCUDAContext() LAPSE_TRACY_GPU_CONTEXT_(CUDACtx, 0)
#define TracyCUDAContextName(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCUDAContextDestroy(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCUDAStartProfiling(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCUDAStopProfiling(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define TracyCUDACollect(...) LAPSE_TRACY_DROP_(__VA_ARGS__);

#endif
