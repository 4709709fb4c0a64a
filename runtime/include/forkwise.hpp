// forkwise for C++17 and later: lambdas, exceptions and owning handles over the C runtime. This
// header includes all the others.
//
// Each call takes a pool as an optional first argument. Without one it uses the calling task's
// pool, and outside a task the default pool.
#ifndef FORKWISE_HPP
#define FORKWISE_HPP

#include <forkwise.h>
#include <forkwise/error.hpp>
#include <forkwise/future.hpp>
#include <forkwise/join.hpp>
#include <forkwise/parallel.hpp>
#include <forkwise/pool.hpp>
#include <forkwise/scope.hpp>
#include <forkwise/sort.hpp>

#endif
