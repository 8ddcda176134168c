/* Calls each function of traps.S five times directly, and those of one list five times by pointer.
 */
#include <stdio.h>

#define BOTH_WAYS(X)                                                                               \
    X(loops_into_start)                                                                            \
    X(loops_by_table)                                                                              \
    X(entered_by_another)                                                                          \
    X(holds_data) X(reads_itself) X(calls_at_once) X(is_tiny) X(branches_at_once) X(jumps_along)
#define DIRECTLY(X)                                                                                \
    X(loops_at_start)                                                                              \
    X(enters_another)                                                                              \
    X(falls_through)                                                                               \
    X(fallen_into)                                                                                 \
    X(has_cold_piece)                                                                              \
    X(uses_red_zone)                                                                               \
    X(passes_flags) X(keeps_registers) X(jumps_short) X(has_no_bounds) X(called_unseen) X(helper)

#define DECLARE(name) __attribute__((visibility("hidden"))) long name(long);
#define CALL(name) printf(#name " %ld\n", name(i));
#define POINT_AT(name) name,

BOTH_WAYS(DECLARE)
DIRECTLY(DECLARE)

static long (*volatile const pointers[])(long) = {BOTH_WAYS(POINT_AT)};

int main(void)
{
    for (long i = 0; i < 5; i++) {
        BOTH_WAYS(CALL)
        DIRECTLY(CALL)
        for (size_t at = 0; at < sizeof pointers / sizeof *pointers; at++)
            printf("%ld\n", pointers[at](i));
    }
}
