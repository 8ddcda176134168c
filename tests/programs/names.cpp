// Functions that the compiler makes from this code, and functions that share a name.
#include <coroutine>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define KEPT __attribute__((noinline))

volatile int sink;

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<> handle;
};

KEPT Task download(int size)
{
    sink = size;
    co_await std::suspend_always{};
    sink = size + 1;
}

namespace net
{
struct Client {
    template <class Body> KEPT Task send(Body body)
    {
        co_await std::suspend_always{};
        sink = static_cast<int>(body.size());
    }
};
} // namespace net

KEPT void finish(Task task)
{
    while (!task.handle.done())
        task.handle.resume();
    task.handle.destroy();
}

struct Left {
    virtual ~Left() = default;
};
struct Right {
    virtual void draw() = 0;
};
struct Both : Left, Right {
    KEPT ~Both() override
    {
        sink = 3;
    }
    KEPT void draw() override
    {
        sink = 4;
    }
};

struct Setting {
    KEPT Setting()
    {
        sink = 5;
    }
    KEPT ~Setting()
    {
        sink = 6;
    }
    int value = 1;
};
Setting global_settings[2];
thread_local Setting own_setting;

KEPT void scale(int by)
{
    sink = by;
}
KEPT void scale(double by)
{
    sink = static_cast<int>(by * 3);
}

// Its instances have one short name and one line.
template <class Container> KEPT void measure(const Container &container)
{
    sink = static_cast<int>(container.size() + sizeof container);
}

template <class T>
concept Sized = requires(T value)
{
    value.size();
};

template <Sized T> KEPT void by_concept(const T &value)
{
    sink = static_cast<int>(value.size());
}

template <class T> KEPT void by_clause(T value) requires std::is_integral_v<T> &&(sizeof(T) > 1)
{
    struct Local {
        KEPT static void run()
        {
            sink = 7;
        }
    };
    Local::run();
    [value]() KEPT { sink = value; }();
}

int main(int count, char **)
{
    std::vector<std::string> words;
    std::map<std::string, std::string> pairs;
    // With an argument, the two instances are first called in the other order.
    if (count > 1)
        measure(pairs);
    measure(words);
    measure(words);
    measure(words);
    if (count == 1)
        measure(pairs);
    std::thread([&]() KEPT { measure(words); }).join();

    finish(download(count));
    finish(net::Client().send(words));
    Both *both = new Both;
    Right *volatile right = both;
    Left *volatile left = both;
    right->draw();
    delete left;
    sink = own_setting.value;
    scale(count);
    scale(count * 0.5);
    by_concept(words);
    by_clause(count);
    std::function<void(int)> call = [](int value) KEPT { sink = value + 8; };
    call(count);
}
