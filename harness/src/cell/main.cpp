#include "cell/inspect.hpp"

int main(int argc, char **argv) {
    forkwise::cell::PoolRuntime runtime;
    add_inspections(runtime);
    return serve(argc, argv, runtime);
}
