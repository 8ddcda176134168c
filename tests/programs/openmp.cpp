// OpenMP directives, and other code that makes a compiler write functions of its own.
// The tests find lines by the comments at their ends.
volatile long sink;

#define LEAF(name)                                                                                 \
    __attribute__((noinline)) long name(long value)                                                \
    {                                                                                              \
        return value + sink + __LINE__;                                                            \
    }
LEAF(in_loop)
LEAF(in_second)
LEAF(in_task)
LEAF(in_template)

struct Counted {
    Counted() : value(sink)
    {
    }
    Counted(const Counted &other) : value(other.value + sink)
    {
    }
    ~Counted()
    {
        sink = value;
    }
    long value;
};
Counted global;
thread_local Counted local;

template <class T> static void scale(T factor)
{
    auto twice = [](T value) { return 2 * value; };
#pragma omp parallel for num_threads(2) // template
    for (int i = 0; i < 4; i++)
        sink = in_template((long)twice(factor));
}

__attribute__((noinline)) long rows(int count)
{
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2) // loop
    for (long i = 0; i < count; i++)
        sum += in_loop(i);
    Counted copied;
#pragma omp parallel num_threads(2) // second
    {
        sink = in_second(1);
#pragma omp task firstprivate(copied) // task
        sink = in_task(copied.value);
    }
    return sum;
}

int main()
{
    scale(1);
    scale(2.0);
    sink = rows(10) + local.value;
}
