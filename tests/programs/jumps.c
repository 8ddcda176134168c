/* Ends that follow a jump: a longjmp in C, an exception in C++. The clock moves only by hand. */
#include <lapse.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define JUMP() throw 1
#define LANDING(statement)                                                                         \
    try {                                                                                          \
        statement;                                                                                 \
    } catch (int) {                                                                                \
    }
#else
static jmp_buf landing;
#define JUMP() longjmp(landing, 1)
#define LANDING(statement)                                                                         \
    if (setjmp(landing) == 0) {                                                                    \
        statement;                                                                                 \
    }
#endif

static volatile uint64_t now;
static volatile int must_jump, pass;

static uint64_t read_now(void)
{
    return now;
}

static void inner(void)
{
    LAPSE_BEGIN("inner");
    now += 1;
    if (must_jump)
        JUMP();
    LAPSE_END();
}

static void middle(void)
{
    LAPSE_BEGIN("middle");
    inner();
    LAPSE_END();
}

static void scoped(void)
{
    LAPSE_ZONE("scoped");
    middle();
}

static void past_begins(void)
{
    LAPSE_BEGIN("request");
    LANDING(middle())
    LAPSE_END();
}

static void past_a_scope_and_begins(void)
{
    LAPSE_BEGIN("request");
    LANDING(scoped())
    LAPSE_END();
}

static void past_a_scope_of_its_own(void)
{
    LAPSE_BEGIN("request");
    LANDING(LAPSE_ZONE("scoped"); inner())
    LAPSE_END_PRINT();
}

static void begin_named(const char *name)
{
    LAPSE_BEGIN_NAMED(name, strlen(name));
}

static void begin_inner(void)
{
    LAPSE_BEGIN("inner");
}

static void end(void)
{
    LAPSE_END();
}

static void with_wrappers(void)
{
    LAPSE_BEGIN("request");
    begin_named("middle");
    begin_inner();
    now += 1;
    end();
    LAPSE_END();
    now += 2;
    LAPSE_END();
}

static void ends_what_a_callee_began(void)
{
    LAPSE_BEGIN("request");
    begin_inner();
    now += 1;
    LAPSE_END();
    now += 2;
    LAPSE_END();
}

int main(int argc, char **argv)
{
    void (*const scenarios[])(void) = {past_begins, past_a_scope_and_begins,
                                       past_a_scope_of_its_own, with_wrappers,
                                       ends_what_a_callee_began};
    if (argc != 2)
        return 1;
    lapse_use_clock(read_now, 1000000000);
    LAPSE_BEGIN("all");
    for (pass = 0; pass < 100; pass++) {
        must_jump = pass % 3 == 0;
        scenarios[atoi(argv[1])]();
        now += 1000;
    }
    LAPSE_END();
    return 0;
}
