#pragma once

#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>
#include <omp.h>

// MKL, where LibTorch has it, counts its threads apart from OpenMP.
extern "C" [[gnu::weak]] int MKL_Set_Num_Threads_Local(int count);  // NOLINT(readability-identifier-naming)

namespace ballast::learn::nn {

/// While it lives, LibTorch keeps no gradients and stays on this thread. Decisions already run side by side, and
/// their tensors are too small to share.
class Serving {
 public:
  Serving() { use_threads(1); }
  Serving(const Serving&) = delete;
  Serving& operator=(const Serving&) = delete;
  ~Serving() { use_threads(threads_); }

 private:
  static void use_threads(int count) {
    omp_set_num_threads(count);
    if (MKL_Set_Num_Threads_Local != nullptr) MKL_Set_Num_Threads_Local(count);
  }

  int threads_ = at::get_num_threads();
  c10::InferenceMode inference_;
};

}  // namespace ballast::learn::nn
