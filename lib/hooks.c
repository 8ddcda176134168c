/*
 * The unit behind the compiler hooks. Each module gets one, so it exports nothing; it finds the
 * process's profile as any other copy of the library does.
 */
#define LAPSE_FOR_HOOKS
#undef LAPSE_ENABLED

#include "lapse.c"

#include "arch/x86_64/sleds.c"

#include "arch/x86_64/general.c"
#include "arch/x86_64/unwinding.c"
