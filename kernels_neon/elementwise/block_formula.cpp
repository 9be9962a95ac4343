#include "kernels_neon/elementwise/block_formula.hpp"

#include <algorithm>

#include "compute/elementwise/evaluate.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// For each value, the last step that reads it.
std::vector<int> last_readers(const Elementwise& chain) {
  std::vector<int> readers(chain.inputs + chain.steps.size(), -1);
  for (int index = 0; index < std::ssize(chain.steps); ++index) {
    const Elementwise::Step& step = chain.steps[index];
    if (arity(step.op) > 0) readers[step.x] = index;
    if (arity(step.op) > 1) readers[step.y] = index;
  }
  return readers;
}

// Hands out slots, and takes each back once its value has been read for the last time.
class Slots {
 public:
  // A uniform value is laid out unlike a plain one, so only a value of the same form may replace
  // an operand of its own step.
  int take(int step, int last_reader, bool uniform) {
    auto slot = std::ranges::find_if(slots_, [&](const Slot& held) {
      return held.last_reader < step || (held.last_reader == step && held.uniform == uniform);
    });
    if (slot == slots_.end()) slot = slots_.emplace(slot);
    *slot = {last_reader, uniform};
    return static_cast<int>(slot - slots_.begin());
  }

  std::int64_t count() const { return std::ssize(slots_); }

 private:
  struct Slot {
    int last_reader;
    bool uniform;
  };
  std::vector<Slot> slots_;
};

StepKernel form_for(const StepForms& forms, bool uniform_x, bool uniform_y) {
  if (uniform_x == uniform_y) return forms.plain;
  return uniform_x ? forms.uniform_x : forms.uniform_y;
}

}  // namespace

std::int64_t floats_per_buffer(std::int64_t buffers) {
  constexpr std::int64_t kMost = 1024;
  constexpr std::int64_t kLine = 16;
  static_assert(kStackFloats / kMaxChainSteps >= kLine);
  if (buffers == 0) return INT64_MAX;
  return std::min(kMost, kStackFloats / buffers / kLine * kLine);
}

BlockFormula::BlockFormula(const Elementwise& chain, const std::vector<bool>& uniform, Isa isa) {
  using enum Place::Kind;
  check_steps(chain);
  const auto table = kernels<StepKernels>(isa);
  const std::vector<int> readers = last_readers(chain);
  Slots slots;
  std::vector<Place> places;
  places.reserve(readers.size());
  for (int input = 0; input < chain.inputs; ++input) {
    places.push_back({INPUT, input, uniform[input]});
  }
  for (int index = 0; index < std::ssize(chain.steps); ++index) {
    const Elementwise::Step& step = chain.steps[index];
    if (step.op == ElementOp::CONSTANT) {
      places.push_back({CONSTANT, static_cast<int>(constants_.size()), true});
      constants_.push_back(step.alpha);
      continue;
    }
    const Place x = places[step.x];
    const Place y = arity(step.op) > 1 ? places[step.y] : x;
    Place result{RESULT, 0, x.uniform && y.uniform};
    if (result.uniform || index + 1 < std::ssize(chain.steps)) {
      result = {SLOT, slots.take(index, readers[places.size()], result.uniform), result.uniform};
    }
    const StepKernel kernel = form_for(table.of[static_cast<int>(step.op)], x.uniform, y.uniform);
    instructions_.push_back({kernel, x, y, result, step.alpha, step.beta});
    places.push_back(result);
  }
  if (const Place last = places.back(); last.kind != RESULT) {
    instructions_.push_back(
        {form_for(table.copy, last.uniform, false), last, last, {RESULT, 0, false}, 0, 0});
  }
  capacity_ = floats_per_buffer(slots.count());
}

void BlockFormula::evaluate(const FloatRows* inputs, FloatRows result, std::int64_t rows,
                            std::int64_t columns) const {
  alignas(64) float slots[kStackFloats];
  for (const Instruction& step : instructions_) {
    const std::int64_t width = step.result.uniform ? 1 : columns;
    bool one_run = true;  // Whether the step may treat the block as a single row.
    const auto locate = [&](const Place& place) {
      FloatRows found = result;
      if (place.kind == Place::Kind::INPUT) {
        found = inputs[place.index];
      } else if (place.kind == Place::Kind::CONSTANT) {
        found = {const_cast<float*>(&constants_[place.index]), 0};
      } else if (place.kind == Place::Kind::SLOT) {
        found = {slots + place.index * capacity_, place.uniform ? 1 : columns};
      }
      one_run = one_run && found.stride == (place.uniform == step.result.uniform ? width : 0);
      return found;
    };
    step.kernel({locate(step.x), locate(step.y), locate(step.result), one_run ? 1 : rows,
                 one_run ? rows * width : width, step.alpha, step.beta});
  }
}

}  // namespace weft::cpu
