#pragma once

#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>
#include <dlfcn.h>
#include <omp.h>

namespace ballast::learn::nn {

/// While it lives, LibTorch keeps no gradients and stays on this thread. Decisions already run side by side, and
/// their tensors are too small to be worth dividing among threads.
class InferenceScope {
 public:
  InferenceScope() { use_threads(1); }
  InferenceScope(const InferenceScope&) = delete;
  InferenceScope& operator=(const InferenceScope&) = delete;
  ~InferenceScope() { use_threads(threads_); }

 private:
  static void use_threads(int count) {
    omp_set_num_threads(count);
    // MKL, where LibTorch has it, counts its threads apart from OpenMP.
    static const auto for_mkl = reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "MKL_Set_Num_Threads_Local"));
    if (for_mkl != nullptr) for_mkl(count);
  }

  int threads_ = at::get_num_threads();
  c10::InferenceMode inference_;
};

}  // namespace ballast::learn::nn
