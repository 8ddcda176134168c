/* Uses the whole header, as C and as C++. Prints how many arguments were evaluated. */
#include <lapse.h>
#include <lapse_view.h>

static int evaluated;

static size_t evaluate(void)
{
    return (size_t)++evaluated;
}

static inline void used_only_in_zones(const char *text, size_t length, int bytes)
{
    /* clang-format off */
    LAPSE_ZONE("one"); LAPSE_ZONE("two on a line");
    /* clang-format on */
    LAPSE_ZONE_BYTES("bytes", bytes);
    LAPSE_BEGIN_NAMED(text, length);
    LAPSE_COUNTER("counter", bytes);
    LAPSE_ALLOCATED("pool", text, length);
    LAPSE_FREED("pool", text);
    LAPSE_END_PRINT();
    LAPSE_FRAME();
}

/* In C this is an inline definition, which must not have static variables of the usual kind. */
inline void is_not_static(int count)
{
    LAPSE_FUNCTION();
    LAPSE_ZONE_BYTES("inline", count);
    LAPSE_BEGIN("begun inline");
    LAPSE_COUNTER("counter", count);
    LAPSE_END();
}

int main(int argc, char **argv)
{
    lapse_site *site = lapse_site_create("site", 4);
    int failed = lapse_configure("LAPSE_CLOCK", "os");
    LAPSE_FUNCTION();
    LAPSE_THREAD_NAME(argv[0]);
    {
        LAPSE_ZONE_BYTES("nested", evaluate());
        if (argc > 0)
            LAPSE_BYTES(evaluate());
        else
            LAPSE_BEGIN("never");
        used_only_in_zones("named", 5, argc);
    }
    lapse_enter(site);
    lapse_leave();
    lapse_set_recording(1);
    lapse_set_sink(NULL, NULL);
    lapse_view_close(lapse_view_open());
    printf("%d\n", evaluated);
    return failed;
}
