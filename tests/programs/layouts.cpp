// Types of every awkward kind. It prints each one's name, its sizeof, and the bytes that members
// use.
#include <cstdio>
#include <ctime>

#ifndef SLOTS
#define SLOTS 2
#endif

struct block {
    char tag;
    double weight;
    short slots[SLOTS];
    static int instances;
};

typedef struct {
    char flag;
    int number;
} only_typedef;

struct bits {
    unsigned low : 3;
    unsigned next : 7;
    unsigned : 0;
    unsigned long long wide : 33;
    bool last : 1;
};

struct __attribute__((packed)) straddling {
    char first : 7;
    unsigned across : 30;
};

union either {
    char text[9];
    int number;
};

struct tagged {
    char tag;
    union {
        short small;
        struct {
            char low;
            int high;
        };
    };
};

struct Empty {
};

class Shape : Empty
{
public:
    virtual ~Shape() = default;

private:
    [[maybe_unused]] char kind = 0;
};

namespace geometry
{
// Its first member goes into the base's tail padding.
struct Circle : Shape {
    char filled = 0;
    double radius = 0;
    struct Cache {
        void (Circle::*method)();
        char stale;
    } cache = {};
};
} // namespace geometry

struct Root {
    int id;
};
struct Left : virtual Root {
};
struct Right : virtual Root {
};
struct Diamond : Left, Right {
    char own;
};

#define SHOW(type, used)                                                                           \
    do {                                                                                           \
        static type instance;                                                                      \
        std::printf("%s %zu %d %p\n", #type, sizeof instance, used,                                \
                    static_cast<void *>(&instance));                                               \
    } while (0)

int main()
{
    SHOW(block, 9 + 2 * SLOTS);
    SHOW(only_typedef, 5);
    SHOW(bits, 7);
    SHOW(straddling, 5);
    SHOW(either, 9);
    SHOW(tagged, 7);
    SHOW(Shape, 9);
    SHOW(geometry::Circle, 42);
    SHOW(geometry::Circle::Cache, 17);
    SHOW(Diamond, 21);
    SHOW(timespec, 16);
}
