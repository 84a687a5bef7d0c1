#pragma once

#include <string>

namespace ballast::learn {

/// Sets up LibTorch for the whole process, before any other use of it, and returns the device that `wanted` (auto,
/// cpu or cuda) means here. Throws Refused for cuda without a GPU.
std::string prepare_runtime(const std::string& wanted, int threads);

/// Readies the calling thread to train beside other threads that do, and unless `device` is cpu to use the GPU.
void prepare_thread(const std::string& device);

}  // namespace ballast::learn
