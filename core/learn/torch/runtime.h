#pragma once

#include <string>

namespace ballast::learn {

/// Sets up LibTorch for the whole process, before any other use of it, and returns the device that `wanted` (auto,
/// cpu or cuda) means here. Throws Refused for cuda without a GPU.
std::string prepare_runtime(const std::string& wanted, int threads);

/// Readies the calling thread to train on that device, beside other threads that do.
void prepare_thread(const std::string& device);

}  // namespace ballast::learn
