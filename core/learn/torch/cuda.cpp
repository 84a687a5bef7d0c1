// Everything that needs CUDA's own headers, and what stands in for it in a build without them.

#include <ATen/Parallel.h>

#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/nn/fused_gpu.h"
#include "core/learn/torch/runtime.h"

#ifdef BALLAST_CUDA

#include <list>
#include <memory>
#include <mutex>

#include <ATen/cuda/CUDAGraph.h>
#include <c10/core/AutogradState.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

namespace ballast::learn {
namespace {

/// Held while a graph is captured or destroyed. Each enters itself in a list of the device's one random generator,
/// which has no lock of its own, and no memory may be returned to the driver during a capture.
std::mutex& graphs_mutex() {
  static std::mutex mutex;
  return mutex;
}

/// The CUDA graphs of one thread, with the memory that their work uses. They are destroyed together, when none is in
/// use: they share cuBLAS's workspace for their stream, which LibTorch may free along with any one of them.
class Graphs {
 public:
  Graphs() = default;
  Graphs(const Graphs&) = delete;
  Graphs& operator=(const Graphs&) = delete;
  ~Graphs() {
    const std::scoped_lock lock(graphs_mutex());
    graphs_.clear();
  }

  [[nodiscard]] static std::shared_ptr<Graphs> of_this_thread() {
    thread_local std::weak_ptr<Graphs> current;
    std::shared_ptr<Graphs> graphs = current.lock();
    if (!graphs) current = graphs = std::make_shared<Graphs>();
    return graphs;
  }

  at::cuda::CUDAGraph& capture(const std::function<void()>& work) {
    const std::scoped_lock lock(graphs_mutex());
    // The memory of destroyed graphs is of no use to any other until it is returned to the driver, and a trainer that
    // ran job after job would otherwise fill the GPU.
    c10::cuda::CUDACachingAllocator::emptyCache();
    c10::cuda::getCurrentCUDAStream().synchronize();
    at::cuda::CUDAGraph& graph = graphs_.emplace_back();
    graph.capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
    try {
      work();
    } catch (...) {
      graph.capture_end();
      throw;
    }
    graph.capture_end();
    return graph;
  }

 private:
  std::list<at::cuda::CUDAGraph> graphs_;
};

}  // namespace

void prepare_thread(const std::string& device) {
  at::init_num_threads();
  if (device == "cpu") return;
  // A graph cannot be captured on the default stream, and jobs on streams of their own run side by side.
  c10::cuda::setCurrentCUDAStream(c10::cuda::getStreamFromPool());
  // Gradients are then found in this thread, and not in one that all the jobs share.
  c10::AutogradState::get_tls_state().set_multithreading_enabled(false);
}

nn::Capture nn::cuda_capture() {
  return [](const std::function<void()>& work) -> std::function<void()> {
    const std::shared_ptr<Graphs> graphs = Graphs::of_this_thread();
    return [graph = std::shared_ptr<at::cuda::CUDAGraph>(graphs, &graphs->capture(work))] { graph->replay(); };
  };
}

kernels::gpu::Stream nn::gpu::current_stream() {
  return c10::cuda::getCurrentCUDAStream().stream();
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
