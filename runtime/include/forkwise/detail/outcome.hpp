// Carrying a function's value or exception across the C runtime, through which nothing may unwind.
#ifndef FORKWISE_DETAIL_OUTCOME_HPP
#define FORKWISE_DETAIL_OUTCOME_HPP

#include <forkwise/error.hpp>
#include <forkwise/stop.h>

#include <atomic>
#include <optional>
#include <type_traits>
#include <utility>

namespace fw {

/// Stands for the result of a function that returns void.
struct nothing {};

namespace detail {

template <class Function>
auto value_of(Function &function) {
    if constexpr (std::is_void_v<decltype(function())>) {
        function();
        return nothing();
    } else {
        return function();
    }
}

template <class Function>
using value_t = std::conditional_t<std::is_void_v<std::invoke_result_t<Function &>>, nothing,
                                   std::decay_t<std::invoke_result_t<Function &>>>;

/// What one function returned or threw.
template <class Value>
class outcome {
public:
    template <class Function>
    void produce(Function &&function) noexcept {
        try {
            value_.emplace(value_of(function));
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    bool has_value() const noexcept { return value_.has_value(); }

    Value take() {
        if (!value_) std::rethrow_exception(std::exchange(failure_, nullptr));
        return std::move(*value_);
    }

private:
    std::optional<Value> value_;
    std::exception_ptr failure_;
};

/// Functions that fail together. The first exception is kept, and requests the stop that they all
/// run under.
class siblings {
public:
    fw_stop *stop() noexcept { return &stop_; }

    /// Skips the function if a stop has been requested, here or further out.
    template <class Function>
    void attempt(Function &&function) noexcept {
        if (!fw_stop_requested())
            guard(function);
        else if (claim())
            failure_ = std::make_exception_ptr(error(FW_STOPPED));
    }

    template <class Function>
    void guard(Function &&function) noexcept {
        try {
            function();
        } catch (...) {
            if (!claim()) return;
            failure_ = std::current_exception();
            fw_stop_request(&stop_);
        }
    }

    /// Takes the place of the first exception. False if it is too late for that.
    bool cancel() noexcept {
        if (!claim()) return false;
        fw_stop_request(&stop_);
        return true;
    }

    bool has_failed() const noexcept { return has_failed_.load(std::memory_order_relaxed); }

    /// Once they have all ended, with the status of the call that ran them.
    void finish(fw_status status) const {
        if (failure_) std::rethrow_exception(failure_);
        check(status);
    }

private:
    bool claim() noexcept { return !has_failed_.exchange(true, std::memory_order_relaxed); }

    fw_stop stop_ = {};
    std::atomic<bool> has_failed_{false};
    std::exception_ptr failure_;
};

} // namespace detail
} // namespace fw

#endif
