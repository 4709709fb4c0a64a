// A status, as an exception.
#ifndef FORKWISE_ERROR_HPP
#define FORKWISE_ERROR_HPP

#include <forkwise/status.h>

#include <exception>

namespace fw {

/// Thrown where a C call returns a status other than FW_OK. FW_STOPPED says that a stop request
/// made the call leave work undone.
class error : public std::exception {
public:
    explicit error(fw_status status) noexcept : status_(status) {}
    fw_status status() const noexcept { return status_; }
    const char *what() const noexcept override { return fw_strerror(status_); }

private:
    fw_status status_;
};

namespace detail {

inline void check(fw_status status) {
    if (status != FW_OK) throw error(status);
}

} // namespace detail
} // namespace fw

#endif
