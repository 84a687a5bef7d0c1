#pragma once

#include <string>

#include <gtest/gtest.h>

#include "core/learn/torch/runtime.h"

namespace ballast::test {

/// For a fixture's SetUp: readies this thread for the device, or skips the test if that is cuda and there is no GPU.
inline void use_device(const std::string& device, int threads = 1) {
  if (learn::prepare_runtime(device == "cuda" ? "auto" : device, threads) != device) GTEST_SKIP() << "no GPU";
  learn::prepare_thread(device);
}

}  // namespace ballast::test
