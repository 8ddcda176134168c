/* The macros for GPUs, with variables that nothing else uses. */
#include <tracy/TracyCUDA.hpp>
#include <tracy/TracyD3D11.hpp>
#include <tracy/TracyD3D12.hpp>
#include <tracy/TracyOpenCL.hpp>
#include <tracy/TracyOpenGL.hpp>
#include <tracy/TracyVulkan.hpp>

static int evaluations;

static void vulkan(int device, int queue, int commands, const char *name)
{
    TracyVkCtx context = TracyVkContext(device, device, queue, evaluations++);
    TracyVkContextName(context, name, 4);
    TracyVkZone(context, commands, "draw");
    TracyVkNamedZoneC(context, zone, commands, "draw", tracy::Color::Red, true);
    TracyVkZoneTransient(context, other, commands, name, true);
    TracyVkCollect(context, evaluations++);
    TracyVkDestroy(context);
    evaluations += context == nullptr;
}

static void opengl(const char *name, bool is_wanted)
{
    TracyGpuContext;
    TracyGpuZoneC("draw", evaluations++);
    TracyGpuNamedZone(zone, "draw", is_wanted);
    TracyGpuZoneTransient(other, name, true);
    TracyGpuCollect;
}

static void others(int device, int event)
{
    TracyCLCtx compute = TracyCLContext(device, device);
    TracyCLNamedZone(compute, zone, "kernel", true);
    TracyCLNamedZoneSetEvent(zone, event);
    TracyD3D11Ctx older = TracyD3D11Context(device, device);
    TracyD3D11Zone(older, "draw");
    TracyD3D12Ctx newer = TracyD3D12Context(device, device);
    TracyD3D12NewFrame(newer);
    tracy::CUDACtx *cuda = TracyCUDAContext();
    TracyCUDAStartProfiling(cuda);
}

int main()
{
    vulkan(0, 0, 0, "main");
    opengl("main", true);
    others(0, 0);
    return evaluations;
}
