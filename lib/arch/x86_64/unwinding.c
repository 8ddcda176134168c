/*
 * Ends the calls that an exception, pthread_exit or a cancellation has left, before a function
 * further up runs its destructors or its handler. The unwinder asks that function's personality
 * routine first, and position-independent code finds the routine through a weak pointer, which the
 * one here replaces. Other code shows only its catches, through landings.S.
 */
#include "arch/x86_64/hooks.h"

#include <unwind.h>

#pragma weak _Unwind_GetCFA

typedef _Unwind_Reason_Code personality(int version, _Unwind_Action actions,
                                        _Unwind_Exception_Class kind,
                                        struct _Unwind_Exception *exception,
                                        struct _Unwind_Context *context);

static _Unwind_Reason_Code note_landing(_Unwind_Reason_Code verdict,
                                        struct _Unwind_Context *context)
{
    /* Despite its name, that gives the stack pointer of the function in question. */
    if (verdict == _URC_INSTALL_CONTEXT && _Unwind_GetCFA)
        lapse_hook_land(_Unwind_GetCFA(context) - sizeof(uintptr_t));
    return verdict;
}

/* Code that uses the pointer also names the real routine, and so has it linked. */
#define STAND_IN_FOR(routine)                                                                      \
    extern personality routine __attribute__((weak, visibility("default")));                       \
    static _Unwind_Reason_Code watch##routine(                                                     \
        int version, _Unwind_Action actions, _Unwind_Exception_Class kind,                         \
        struct _Unwind_Exception *exception, struct _Unwind_Context *context)                      \
    {                                                                                              \
        return note_landing(routine(version, actions, kind, exception, context), context);         \
    }                                                                                              \
    __attribute__((visibility("hidden")))                                                          \
    personality *const lapse##routine __asm__("DW.ref." #routine) = watch##routine

STAND_IN_FOR(__gxx_personality_v0);
STAND_IN_FOR(__gcc_personality_v0);
