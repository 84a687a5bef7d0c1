// Everything that needs CUDA's own headers, and what stands in for it in a build without them.

#include <ATen/Parallel.h>

#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/runtime.h"

#ifdef BALLAST_CUDA

#include <mutex>

#include <ATen/cuda/CUDAGraph.h>
#include <c10/core/AutogradState.h>
#include <c10/cuda/CUDAStream.h>

namespace ballast::learn {

void prepare_thread(const std::string& device) {
  at::init_num_threads();
  if (device != "cuda") return;
  // A graph cannot be captured on the default stream, and jobs on streams of their own run side by side.
  c10::cuda::setCurrentCUDAStream(c10::cuda::getStreamFromPool());
  // Gradients are then found in this thread, and not in one that all the jobs share.
  c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
}

nn::Capture nn::cuda_capture() {
  return [](const std::function<void()>& work) -> std::function<void()> {
    static std::mutex one_at_a_time;  // every capture involves the device's one random generator
    const std::scoped_lock lock(one_at_a_time);
    const auto graph = std::make_shared<at::cuda::CUDAGraph>();
    c10::cuda::getCurrentCUDAStream().synchronize();
    graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
    try {
      work();
    } catch (...) {
      graph->capture_end();
      throw;
    }
    graph->capture_end();
    return [graph] { graph->replay(); };
  };
}

}  // namespace ballast::learn

#else

void ballast::learn::prepare_thread(const std::string& /*device*/) {
  at::init_num_threads();
}

ballast::learn::nn::Capture ballast::learn::nn::cuda_capture() {
  return nullptr;
}

#endif
