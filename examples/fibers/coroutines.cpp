/* Three downloads as C++20 coroutines. A zone stays open across co_await, and gains no time there.
 */
#include <lapse.h>

#include <coroutine>
#include <exception>

class Task
{
public:
    struct promise_type {
        std::coroutine_handle<> get_return_object()
        {
            return std::coroutine_handle<promise_type>::from_promise(*this);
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
            std::terminate();
        }
    };

    Task(std::coroutine_handle<> coroutine) : handle(coroutine)
    {
    }
    Task(const Task &) = delete;

    /* Destroying a suspended coroutine ends its zones, so that happens on its fiber too. */
    ~Task()
    {
        lapse_fiber *before = lapse_fiber_switch(fiber);
        handle.destroy();
        lapse_fiber_switch(before);
        lapse_fiber_destroy(fiber);
    }

    void name(const char *text)
    {
        fiber = lapse_fiber_create(text);
    }
    bool is_done() const
    {
        return handle.done();
    }

    void resume()
    {
        lapse_fiber *before = lapse_fiber_switch(fiber);
        handle.resume();
        lapse_fiber_switch(before);
    }

private:
    std::coroutine_handle<> handle;
    lapse_fiber *fiber = nullptr;
};

static void checksum()
{
    LAPSE_FUNCTION();
    for (volatile int i = 0; i < 1000000;)
        i = i + 1;
}

static Task download(int parts)
{
    LAPSE_ZONE("download");
    while (parts-- > 0) {
        checksum();
        co_await std::suspend_always{}; /* waits for the network */
    }
}

int main()
{
    Task tasks[] = {download(4), download(4), download(4)};
    tasks[0].name("page");
    tasks[1].name("style");
    tasks[2].name("logo");
    while (!tasks[2].is_done())
        for (Task &task : tasks)
            task.resume();
}
