// An element-wise chain over one block of float32 rows. Each step is a loop over the whole block,
// and the values between steps stay on the stack, in the first-level cache.
#pragma once

#include <vector>

#include <weft/isa.hpp>

#include "kernels_neon/elementwise/staging_kernels.hpp"
#include "kernels_neon/elementwise/step_kernels.hpp"

namespace weft::cpu {

// Buffers on the stack share this much: half of a small first-level cache.
inline constexpr std::int64_t kStackFloats = 4096;

// Each one's share, in whole cache lines; unlimited if there are none.
std::int64_t floats_per_buffer(std::int64_t buffers);

class BlockFormula {
 public:
  // `uniform_inputs` says of each input whether it has one value per row.
  BlockFormula(Elementwise chain, const std::vector<bool>& uniform_inputs, Isa isa);

  // The most elements that a block may have.
  std::int64_t capacity() const { return capacity_; }

  // The result may be one of the inputs. Several threads may call this at once.
  // With `streams`, `StepKernels::finish_streaming` must follow.
  void evaluate(const FloatRows* inputs, FloatRows result, std::int64_t rows, std::int64_t columns,
                bool streams = false) const;

 private:
  struct Place {
    enum class Kind : std::uint8_t { INPUT, CONSTANT, SLOT, RESULT } kind;
    int index;
    bool uniform;
  };
  struct Instruction {
    StepKernel kernel;
    Place x;
    Place y;
    Place z;
    Place result;
    float alpha;
    float beta;
  };

  std::vector<Instruction> instructions_;
  std::vector<float> constants_;
  std::int64_t capacity_;
};

}  // namespace weft::cpu
