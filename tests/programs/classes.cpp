// Zones in C++: methods, templates, exceptions, and objects that outlive main.
#include <lapse.h>

#include <stdexcept>
#include <thread>

namespace geometry
{
struct Mesh {
    Mesh() noexcept
    {
        LAPSE_FUNCTION();
    }
    ~Mesh()
    {
        LAPSE_FUNCTION();
    }
    template <typename Number> Number scale(Number by) const
    {
        LAPSE_FUNCTION();
        if (by < 0)
            throw std::invalid_argument("negative");
        return by;
    }
};
} // namespace geometry

static geometry::Mesh global;

int main()
{
    std::thread([] {
        thread_local geometry::Mesh own;
        own.scale(1.0);
    }).join();
    LAPSE_FUNCTION();
    try {
        LAPSE_ZONE("attempt");
        global.scale(-1);
    } catch (const std::invalid_argument &) {
        LAPSE_ZONE("recover");
    }
}
