#include "core/learn/torch/runtime.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <malloc.h>

#include "core/base/errors.h"

namespace ballast::learn {

std::string prepare_runtime(const std::string& wanted, int threads) {
  // Idle workers would otherwise spin for 200 ms, on the cores that the database and the server need.
  setenv("KMP_BLOCKTIME", "1", 0);
  // Each of up to 32 jobs gets a queue of its own on a GPU. By default they would share eight, and wait for each other.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  // Each step frees and allocates the same tensors; returning them to the kernel would fault their pages in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  at::set_num_threads(threads);
  const bool has_gpu = wanted != "cpu" && at::hasCUDA() && at::getNumGPUs() > 0;
  if (wanted == "cuda" && !has_gpu) {
    throw Refused("NO_GPU", "the device is cuda, but this LibTorch finds no GPU; use a CUDA build, or the device cpu");
  }
  return has_gpu ? "cuda" : "cpu";
}

}  // namespace ballast::learn
