#pragma once

#include <cstddef>
#include <functional>

namespace ballast {

/// The number of processors that this process may use.
[[nodiscard]] int processor_count();

/// Calls `work(i)` for each i below `count` on up to `threads` threads. The first exception stops the rest and is
/// rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace ballast
