#include "cli/suggest.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 63 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped, changed or swapped. */
static size_t typing_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            uint64_t least = i + j;
            if (i > 0 && j > 0)
                least =
                    smaller_of(smaller_of(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0u : 1u));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                least = smaller_of(least, cost[i - 2][j - 2] + 1u);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t length = strlen(candidate);
    size_t allowed = typed_length < 5 ? 1 : 2;
    size_t distance = SIZE_MAX;
    if (typed_length <= LONGEST_WORD && length <= LONGEST_WORD)
        distance = typing_distance(suggestion->typed, typed_length, candidate, length);
    if (distance > allowed) {
        if (typed_length < 3 || !strcasestr(candidate, suggestion->typed))
            return;
        distance = allowed + length;
    }
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
