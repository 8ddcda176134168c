// Throws through counted functions, also from a fault in an instruction that was moved.
#include <csignal>
#include <cstdio>
#include <stdexcept>

static volatile int sink;

struct Guard {
    __attribute__((noinline)) ~Guard()
    {
        sink = sink + 1;
    }
};

__attribute__((noinline)) void thrower(int i)
{
    if (i % 2 != 0)
        throw std::runtime_error("odd");
}

__attribute__((noinline)) void guarded(int i)
{
    Guard guard;
    thrower(i);
}

__attribute__((noinline)) void caught()
{
    sink = sink + 2;
}

__attribute__((noinline)) int load(const int *from)
{
    return *from * 3;
}

int main()
{
    int (*volatile pointer)(const int *) = load;
    struct sigaction action = {};
    action.sa_handler = [](int) { throw std::runtime_error("fault"); };
    action.sa_flags = SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    for (int i = 0; i < 100; i++) {
        try {
            guarded(i);
            sink = pointer(i % 10 == 0 ? nullptr : &i);
        } catch (const std::exception &) {
            caught();
        }
    }
}
