/* Exceptions, overloads and templates under compiler hooks, on a clock that it moves. */
#include "../scenario.h"

#include <map>
#include <string>

#define HOOKED __attribute__((noinline))

__attribute__((constructor, no_instrument_function)) static void choose_clock()
{
    lapse_use_clock(read_now, 1000000000);
}

namespace shop
{
struct Lock {
    HOOKED ~Lock()
    {
        now += 100;
    }
};

template <typename Key, typename Value> struct Shelf {
    HOOKED void take(int item)
    {
        now += 1;
        if (item % 2)
            throw item;
    }
};

HOOKED void order(int item)
{
    Lock lock;
    Shelf<std::string, std::map<int, std::string>>().take(item);
    now += 10;
}

HOOKED void order(const char *item)
{
    now += 1000;
}
} // namespace shop

int main()
{
    for (int item = 0; item < 1000; item++) {
        try {
            shop::order(item);
        } catch (int) {
            shop::order("again");
        }
    }
}
