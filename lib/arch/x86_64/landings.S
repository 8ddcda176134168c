/*
 * Stands in front of the functions through which a thread goes on after it has left calls behind.
 * The linker sends a module's calls here, given --wrap for each name. A program's own wrapper wins.
 */
#include "arch/x86_64/macros.inc"

#include <features.h>

/*
 * Gives the call's slot to `notice`, and leaves the registers and the stack as they were. It is not
 * hidden: GNU ld also renames the needs of shared libraries, such as libc++, and would refuse that.
 */
.macro wrap name, notice
function __wrap_\name, .weak, 4, .protected
    begin_frame_with_registers
    lea 8(%rbp), %rdi
    call \notice
    end_frame_with_registers
    jmp __real_\name@PLT
end __wrap_\name
.endm

/* These return a second time, whichever library then jumps and by whichever kind of longjmp. */
wrap setjmp, lapse_hook_watch_return
wrap _setjmp, lapse_hook_watch_return
wrap sigsetjmp, lapse_hook_watch_return
wrap __sigsetjmp, lapse_hook_watch_return
wrap getcontext, lapse_hook_watch_return
wrap vfork, lapse_hook_watch_return

wrap __cxa_begin_catch, lapse_hook_land
wrap swapcontext, lapse_hook_switch_stacks

/* What a program may lack. One that catches has other reasons to link the C++ library's part. */
    .weak __real___cxa_begin_catch
#ifdef __GLIBC__
    .weak __real_sigsetjmp
#else
    .weak __real_getcontext, __real_swapcontext
#endif
