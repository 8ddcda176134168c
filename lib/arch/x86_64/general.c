/* The hooks' way to the general path, which may call anything, and their start. */
#include "arch/x86_64/hooks.h"
#include "arch/x86_64/sleds.h"
#include "arch/x86_64/xsave.h"
#include "record/process/joining.h"

#include <errno.h>

struct hook_state lapse_hooks;

void lapse_general_hook(uintptr_t code, uintptr_t slot, enum hook_event event, uint64_t first_tick)
{
    switch (event) {
    case HOOK_ENTERS:
        function_enter(lapse_hooks.module, (uint32_t)(code - lapse_hooks.base), code, slot,
                       first_tick);
        break;
    case HOOK_RETURNS:
        function_leave(slot, first_tick);
        break;
    case HOOK_JUMPS:
        function_jump(slot, code, first_tick);
        break;
    case HOOK_LANDS:
        function_land(slot, first_tick);
        break;
    case HOOK_SWITCHES_STACKS:
        function_switch_stacks(slot);
        break;
    case HOOK_FINISHES:
        function_finish_hook(slot, first_tick);
        break;
    }
}

/* The linker or the loader leaves a fixed offset in a TLS descriptor where there is one. */
static intptr_t fixed_offset_of_recorder(void)
{
    intptr_t offset;
    const intptr_t *descriptor;
    __asm__ volatile("lea -128(%%rsp), %%rsp\n\t"
                     "lea this_recorder@tlsdesc(%%rip), %%rax\n\t"
                     "mov %%rax, %1\n\t"
                     "call *this_recorder@tlscall(%%rax)\n\t"
                     "lea 128(%%rsp), %%rsp"
                     : "=&a"(offset), "=&r"(descriptor));
    return offset == (intptr_t)descriptor || offset == descriptor[1] ? offset : 0;
}

static void start_hooks(void)
{
    int host_errno = errno;
    if (!sleds_add_hooks()) {
        os_message("a module's functions are not recorded: this system lets no program write to "
                   "its own code, which clang's hooks need. Build it with gcc");
        errno = host_errno;
        return;
    }
    struct os_module loaded;
    struct anchor *anchor = anchor_get();
    const struct module *module = anchor && os_find_module((uintptr_t)start_hooks, &loaded)
                                      ? modules_register(anchor, &loaded)
                                      : NULL;
    if (module) {
        lapse_hooks.base = loaded.base;
        lapse_hooks.key_bias = module->first_key - (uint32_t)loaded.base;
        lapse_hooks.xsave_size = xsave_size();
        store_release(&lapse_hooks.module, module);
        store_release(&lapse_hooks.tls_offset, fixed_offset_of_recorder());
    } else {
        os_message("a module's functions are not recorded: there is no memory for it, or over 2 GB "
                   "of code has hooks");
    }
    errno = host_errno;
}

/* Ahead of every priority that is open to programs. */
__attribute__((section(".init_array.00100"),
               used)) static void (*const hooks_constructor)(void) = start_hooks;
