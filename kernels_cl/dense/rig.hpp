// Runs functions of one layer on seeded tensors, to compare their answers and their times.
#pragma once

#include <vector>

#include <weft/opencl_target.hpp>

namespace weft::opencl::dense {

// A tensor with the strides of `info`: reals from -1 to 1, any codes, or integers within 1000.
Tensor seeded(const TensorInfo& info, std::uint32_t seed);

class Rig {
 public:
  // The answer of `standard` is the right one.
  Rig(const Signature& signature, const Device& device, IFunction& standard);

  // Integers must be equal, and floats as near as their type and another order of sums allow.
  bool is_right(IFunction& function);

  // The time that each of `runs` takes when they queue up.
  double seconds(IFunction& function, int runs);

 private:
  Tensor answer_of(IFunction& function);
  Buffer upload(const Tensor& tensor);

  const Device& device_;
  std::unique_ptr<Queue> queue_;
  TensorInfo output_info_;
  std::vector<Memory> memories_;
  std::vector<Buffer> inputs_;
  Buffer output_;
  Memory scratch_;
  Tensor expected_;
};

}  // namespace weft::opencl::dense
