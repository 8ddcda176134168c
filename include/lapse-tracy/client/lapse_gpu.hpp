/*
 * What the headers of the graphics APIs share. lapse does not time a GPU, so their macros only use
 * their arguments, and they include no header of the API.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef LAPSE_TRACY_GPU_HPP
#define LAPSE_TRACY_GPU_HPP

#include "../tracy/Tracy.hpp"

/* A program may check that it was given a context, so there is one of each kind. */
template <typename Context> LAPSE_TRACY_INLINE_ Context *lapse_tracy_gpu_context_() noexcept
{
    static Context context;
    return &context;
}

#define LAPSE_TRACY_GPU_CONTEXT_(type, ...)                                                        \
    LAPSE_TRACY_EITHER_(                                                                           \
        (LAPSE_TRACY_IGNORE_(__VA_ARGS__), lapse_tracy_gpu_context_<::tracy::type>()), nullptr)

/* Declares an API's context, and the name of a pointer to it. */
#ifdef TRACY_ENABLE
#define LAPSE_TRACY_GPU_TYPES_(type, pointer)                                                      \
    namespace tracy                                                                                \
    {                                                                                              \
    class type                                                                                     \
    {                                                                                              \
    };                                                                                             \
    }                                                                                              \
    using pointer = ::tracy::type *
#else
#define LAPSE_TRACY_GPU_TYPES_(type, pointer) using pointer = void *
#endif

/* Programs may leave out the semicolon after a zone. The second drops the name of a variable. */
#define LAPSE_TRACY_GPU_ZONE_(...) LAPSE_TRACY_DROP_(__VA_ARGS__);
#define LAPSE_TRACY_GPU_NAMED_ZONE_(context, variable, ...) LAPSE_TRACY_DROP_(context, __VA_ARGS__);

#endif
