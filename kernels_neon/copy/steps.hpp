// Moves as calls of the CPU's kernels.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/forms.hpp"

namespace weft::cpu {

// One kernel, and the loops around its row.
class Step {
 public:
  Step(Form form, const Border& border, bool fetches);

  const char* name() const { return form_.name; }
  int input() const { return form_.move.input; }
  std::int64_t row_count() const { return row_count_; }
  std::int64_t row_bytes() const { return form_.move.loops[0].extent * form_.step_bytes(); }

  // Does some of the rows, given the first elements of the input and the output.
  void run(const std::byte* input, std::byte* output, Range rows) const;

 private:
  Form form_;
  Border border_;
  Loop ahead_;
  std::int64_t row_count_;
};

// `fill` is the value of any fills, as in `CopyPlan`, and `fetches` is as
// `fetches_from_last_cache` says.
std::vector<Step> plan_steps(std::vector<Move> moves, const CopyKernels& kernels,
                             std::uint64_t fill = 0, bool fetches = false);

}  // namespace weft::cpu
