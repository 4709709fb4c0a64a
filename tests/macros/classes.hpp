// The part of accepted.c that only C++ can say.
#pragma once

#include <forkwise.h>

#include <cassert>
#include <functional>

/* Trivially copyable, but otherwise as awkward as a class can be. */
class awkward {
public:
    explicit awkward(int value = 7) : held(value) {}
    void operator&() const = delete;
    int get() const { return held; }

private:
    int held;
};

FW_TASK(awkward, added, (awkward, first), (std::reference_wrapper<const int>, second)) {
    try {
        throw first.get() + second;
    } catch (int sum) {
        return awkward(sum);
    }
}

FW_VOID_TASK(takes_classes) {
    const int second = 2;
    FW_HANDLE(added) handle;
    FW_FORK(handle, added, awkward(), std::cref(second));
    assert(FW_JOIN(handle, added).get() == 9);
}
