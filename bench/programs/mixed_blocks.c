/* Each round has 10,000 blocks. A tenth are small, and one has a tenth of the bytes. */
#include <stdlib.h>

#define ALLOCATES(name, size)                                                                      \
    static __attribute__((noinline)) void name(void)                                               \
    {                                                                                              \
        void *volatile block = malloc(size);                                                       \
        free(block);                                                                               \
    }

ALLOCATES(usual, 40)
ALLOCATES(small_and_frequent, 8)
ALLOCATES(large_and_rare, 40000)

int main(int count, char **words)
{
    long rounds = count > 1 ? strtol(words[1], NULL, 10) : 1;
    for (long i = 0; i < rounds * 10000; i++)
        (i % 10 == 0 ? small_and_frequent : i % 10000 == 1 ? large_and_rare : usual)();
    return 0;
}
