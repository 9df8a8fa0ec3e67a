// C++ allocations, and exceptions that pass through instrumented functions.
#include <new>

struct alignas(64) Wide {
    char bytes[192];
};

static void *volatile kept[3];

extern "C" __attribute__((noinline)) void make_objects()
{
    kept[0] = new char[1000];
    kept[1] = new Wide;
    kept[2] = new (std::nothrow) long;
}

extern "C" __attribute__((noinline)) void thrower()
{
    throw 1;
}

extern "C" __attribute__((noinline)) void between()
{
    thrower();
}

extern "C" __attribute__((noinline)) void afterwards()
{
    kept[0] = kept[0];
}

int main()
{
    make_objects();
    for (int i = 0; i < 5; i++) {
        try {
            between();
        } catch (int) {
            afterwards();
        }
    }
    return 0;
}
