#pragma once

#include "benchmarks/support/case.hpp"

namespace weft::bench {

// A case's function with its tensors in place: on the CPU, or on `device` if there is one.
class PreparedCase {
 public:
  PreparedCase(const Case& benchmark, IThreadPool* threads, const opencl::Device* device);

  void run() { function_->run(call_); }

  // Runs once, and throws unless the outputs match the reference.
  void check();

  const std::string& kernel() const { return selection_.kernel; }
  opencl::Queue* queue() const { return queue_.get(); }

  // Operations or bytes per run, as the case's bound counts them.
  double work() const;

 private:
  Buffer place(const Tensor& tensor);

  const Case& case_;
  const opencl::Device* device_;
  std::unique_ptr<opencl::Queue> queue_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
  Tensor scratch_;
  std::vector<opencl::Memory> device_memory_;
  std::vector<Buffer> input_buffers_;
  std::vector<Buffer> output_buffers_;
  Selection selection_;
  std::unique_ptr<IFunction> function_;
  Invocation call_;
};

}  // namespace weft::bench
