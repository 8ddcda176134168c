/* The loader calls `resolve` before the counter starts, and main calls the same helpers later. */
static volatile int sink;

static __attribute__((noinline)) int inner_helper(void)
{
    return sink++;
}

static __attribute__((noinline)) int helper(void)
{
    return inner_helper() + 1;
}

static int chosen(void)
{
    return sink = 0;
}

static __attribute__((used)) int (*resolve(void))(void)
{
    sink = helper();
    return chosen;
}

int resolved(void) __attribute__((ifunc("resolve")));

int main(void)
{
    sink = helper();
    return resolved();
}
