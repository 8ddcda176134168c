/* A program with a malloc of its own, which comes before that of any library. */
#include <stdio.h>
#include <stdlib.h>

static _Alignas(16) char arena[1 << 20];
static size_t used;

void *malloc(size_t size)
{
    used += (size + 15) / 16 * 16;
    return arena + sizeof arena - used;
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    return puts("done") < 0;
}
