/* Two functions with shares of 2 to 1. Its argument is a command to run first. */
#include "burn.h"

#include <stdlib.h>

#ifndef HEAVY
#define HEAVY heavy
#endif

INLINED void middle(void)
{
    burn(80);
}

APART void HEAVY(void)
{
    middle();
}

APART void light(void)
{
    burn(40);
}

int main(int count, char **words)
{
    if (count > 1 && system(words[1]) != 0)
        return 1;
    HEAVY();
    light();
    return 0;
}
