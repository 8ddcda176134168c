// Calls each virtual function once directly, and ten times through its table.
static volatile int sink;

struct Shape {
    virtual void grow(int by);
    virtual void shrink(int by);
};

void fill_the_place_after_code_without_bounds()
{
    sink = 0;
}

__attribute__((noinline)) void Shape::grow(int by)
{
    sink = sink + by;
}

__attribute__((noinline)) void Shape::shrink(int by)
{
    sink = sink - by;
}

int main()
{
    Shape shape;
    Shape *volatile pointer = &shape;
    shape.grow(1);
    shape.shrink(1);
    for (int i = 0; i < 10; i++) {
        pointer->grow(i);
        pointer->shrink(i);
    }
}
