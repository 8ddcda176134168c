/* Functions with LAPSE_FUNCTION(), in C and C++, for a build that hooks every function. */
#include <lapse.h>

static volatile int sum, three = 3;

__attribute__((noinline)) static void unmarked(void)
{
    sum++;
}

__attribute__((noinline)) static void called(void)
{
    LAPSE_FUNCTION();
    unmarked();
}

__attribute__((always_inline)) static inline void inlined(void)
{
    LAPSE_FUNCTION();
    sum++;
}

static inline void called_and_inlined(void)
{
    LAPSE_FUNCTION();
    sum++;
}

static void recursive(int depth)
{
    LAPSE_FUNCTION();
    if (depth > 1)
        recursive(depth - 1);
}

__attribute__((noinline)) static void holds_inlined(void)
{
    inlined();
    called_and_inlined();
}

#ifdef __cplusplus
struct Shape {
    __attribute__((noinline)) Shape()
    {
        LAPSE_FUNCTION();
    }
    __attribute__((noinline)) void draw();
};

void Shape::draw()
{
    LAPSE_FUNCTION();
}

template <typename Number> __attribute__((noinline)) void add(Number number)
{
    LAPSE_FUNCTION();
    sum += static_cast<int>(number);
}
#endif

int main(void)
{
    void (*volatile pointer)(void) = called_and_inlined;
    for (int i = 0; i < 7; i++) {
        called();
        holds_inlined();
        pointer();
        recursive(three);
#ifdef __cplusplus
        Shape().draw();
        add(i);
        add(0.5 * i);
#endif
    }
    return 0;
}
