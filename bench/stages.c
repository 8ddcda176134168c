/* Five stages of ordinary work. Usage: stages EXTRA_PERCENT, which "hash" then works longer by. */
#include <lapse.h>

#include <stdlib.h>

enum { ROUNDS = 60, KEYS = 4096, HASHES = 300000, SIDE = 64, LINKS = 1 << 18, LINES = 2000 };

static unsigned state = 1;
static volatile unsigned result;

static unsigned next_random(void)
{
    return (state = state * 1664525u + 1013904223u) >> 8;
}

static int compare_keys(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void sort(void)
{
    static int keys[KEYS];
    LAPSE_FUNCTION();
    for (int i = 0; i < KEYS; i++)
        keys[i] = (int)next_random();
    qsort(keys, KEYS, sizeof *keys, compare_keys);
}

static void hash(long count)
{
    static unsigned table[KEYS];
    LAPSE_FUNCTION();
    for (long i = 0; i < count; i++)
        table[next_random() % KEYS]++;
    result = table[0];
}

static void multiply(void)
{
    static float a[SIDE][SIDE], product[SIDE][SIDE];
    LAPSE_FUNCTION();
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            a[row][column] = (float)(next_random() % 9);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            for (int i = 0; i < SIDE; i++)
                product[row][column] += a[row][i] * a[i][column];
    result = (unsigned)product[state % SIDE][1];
}

static void chase(void)
{
    static unsigned links[LINKS];
    unsigned at = 0;
    LAPSE_FUNCTION();
    for (int i = 0; i < LINKS / 8; i++) {
        unsigned next = (links[at] + next_random()) % LINKS;
        links[at] = next;
        at = next;
    }
}

static void format(void)
{
    char line[64];
    LAPSE_FUNCTION();
    for (int i = 0; i < LINES; i++)
        result = (unsigned)snprintf(line, sizeof line, "%u: %.2f", next_random(), i * 0.37);
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    long hashes = HASHES + HASHES / 100 * strtol(arguments[1], NULL, 10);
    LAPSE_FUNCTION();
    for (int round = 0; round < ROUNDS; round++) {
        sort();
        hash(hashes);
        multiply();
        chase();
        format();
    }
    return 0;
}
