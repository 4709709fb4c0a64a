// A pool that a C++ object owns.
#ifndef FORKWISE_POOL_HPP
#define FORKWISE_POOL_HPP

#include <forkwise/error.hpp>
#include <forkwise/pool.h>
#include <forkwise/shared.h>

#include <memory>

namespace fw {

/// Converts to the fw_pool * that every call takes, in C and C++. Its destructor finishes the
/// accepted work, and ends the program if it runs in one of the pool's own tasks.
class pool {
public:
    /// With 0, as many threads as there are usable CPUs.
    explicit pool(int threads = 0) : pool(with_threads(threads)) {}

    explicit pool(const fw_pool_options &options) {
        fw_pool *created = nullptr;
        detail::check(fw_pool_create(&created, &options));
        owned_.reset(created);
    }

    operator fw_pool *() const noexcept { return owned_.get(); }

private:
    static fw_pool_options with_threads(int threads) {
        fw_pool_options options = {};
        options.threads = threads;
        return options;
    }

    struct destroy {
        void operator()(fw_pool *owned) const noexcept {
            if (fw_pool_destroy(owned) == FW_OWN_WORKER) std::terminate();
        }
    };

    std::unique_ptr<fw_pool, destroy> owned_;
};

/// The pool of a call that names none: the calling task's, or else the default pool.
inline fw_pool *current_pool() {
    fw_pool *current = fw_current_pool();
    if (!current) detail::check(fw_default_pool(&current));
    return current;
}

} // namespace fw

#endif
