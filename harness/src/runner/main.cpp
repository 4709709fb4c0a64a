#include "runner/inspect.hpp"

int main(int argc, char **argv) {
    forkwise::runner::PoolRuntime runtime;
    add_inspections(runtime);
    return serve(argc, argv, runtime);
}
