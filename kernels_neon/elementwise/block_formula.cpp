#include "kernels_neon/elementwise/block_formula.hpp"

#include <algorithm>
#include <cmath>

#include "compute/elementwise/evaluate.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// One loop over a block, on values that are numbered as in the chain. Operands that its kernel
// ignores repeat an earlier one.
struct Operation {
  StepKernel kernel;
  ElementOp op;  // CONSTANT for a copy or a pair.
  int x, y, z;
  int result;
  float alpha, beta;
};

std::vector<bool> uniform_values(const Elementwise& chain, std::vector<bool> uniform) {
  uniform.resize(chain.inputs);
  for (const Elementwise::Step& step : chain.steps) {
    const int operands = arity(step.op);
    uniform.push_back((operands < 1 || uniform[step.x]) && (operands < 2 || uniform[step.y]));
  }
  return uniform;
}

StepKernel form_for(const StepForms& forms, bool uniform_x, bool uniform_y) {
  if (uniform_x == uniform_y) return forms.plain;
  return uniform_x ? forms.uniform_x : forms.uniform_y;
}

std::ptrdiff_t count_reads(const Elementwise& chain, int value) {
  return std::ranges::count_if(chain.steps, [&](const Elementwise::Step& step) {
    return (arity(step.op) > 0 && step.x == value) || (arity(step.op) > 1 && step.y == value);
  });
}

// Dividing by a power of two is multiplying by its reciprocal, to the bit.
void remove_exact_divisions(Elementwise& chain) {
  for (Elementwise::Step& step : chain.steps) {
    if (step.op != ElementOp::DIV || step.y < chain.inputs || step.y == step.x) continue;
    Elementwise::Step& divisor = chain.steps[step.y - chain.inputs];
    int exponent = 0;
    const bool is_exact = divisor.op == ElementOp::CONSTANT &&
                          std::abs(std::frexp(divisor.alpha, &exponent)) == 0.5F &&
                          std::isnormal(1 / divisor.alpha);
    if (!is_exact || count_reads(chain, step.y) > 1) continue;
    step.op = ElementOp::MUL;
    divisor.alpha = 1 / divisor.alpha;
  }
}

// Makes `first` do the work of `second` too, if there is a kernel for the pair.
bool try_pairing(Operation& first, const Operation& second, const std::vector<bool>& uniform,
                 const StepKernels& table) {
  const int z = arity(second.op) > 1 ? second.y : first.y;
  const int y = arity(first.op) > 1 ? first.y : z;
  if (second.x != first.result || z == first.result) return false;
  if (uniform[first.x] || uniform[z] != uniform[y]) return false;
  for (int pair = 0; pair < kStepPairCount; ++pair) {
    if (kStepPairs[pair].first != first.op || kStepPairs[pair].second != second.op) continue;
    first = {form_for(table.of_pair[pair], false, uniform[z]),
             ElementOp::CONSTANT,
             first.x,
             y,
             z,
             second.result,
             second.alpha,
             second.beta};
    return true;
  }
  return false;
}

// The last operation's result is plain, and is the chain's.
std::vector<Operation> operations_of(const Elementwise& chain, std::vector<bool>& uniform,
                                     Isa isa) {
  const auto table = kernels<StepKernels>(isa);
  std::vector<Operation> operations;
  int value = chain.inputs - 1;
  for (auto [op, x, y, alpha, beta] : chain.steps) {
    ++value;
    if (op == ElementOp::CONSTANT) continue;
    if (arity(op) < 2) y = x;
    if (commutes(op) && uniform[x]) std::swap(x, y);
    const StepKernel kernel = form_for(table.of[static_cast<int>(op)], uniform[x], uniform[y]);
    const Operation next{kernel, op, x, y, y, value, alpha, beta};
    const bool may_pair = !operations.empty() && count_reads(chain, operations.back().result) == 1;
    if (!may_pair || !try_pairing(operations.back(), next, uniform, table))
      operations.push_back(next);
  }
  if (operations.empty() || uniform[value]) {
    operations.push_back({form_for(table.copy, uniform[value], false), ElementOp::CONSTANT, value,
                          value, value, value + 1, 0, 0});
    uniform.push_back(false);
  }
  return operations;
}

// The last operation that reads `value`; negative if none does.
int last_reader(const std::vector<Operation>& operations, int value) {
  const auto last = std::find_if(operations.rbegin(), operations.rend(), [&](const Operation& one) {
    return one.x == value || one.y == value || one.z == value;
  });
  return static_cast<int>(operations.rend() - last) - 1;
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

}  // namespace

std::int64_t floats_per_buffer(std::int64_t buffers) {
  constexpr std::int64_t kMost = 1024;
  static_assert(kStackFloats / kMaxChainSteps >= kLineFloats);
  if (buffers == 0) return INT64_MAX;
  return std::min(kMost, kStackFloats / buffers / kLineFloats * kLineFloats);
}

BlockFormula::BlockFormula(Elementwise chain, const std::vector<bool>& uniform_inputs, Isa isa) {
  using enum Place::Kind;
  check_steps(chain);
  remove_exact_divisions(chain);
  std::vector<bool> uniform = uniform_values(chain, uniform_inputs);
  const std::vector<Operation> operations = operations_of(chain, uniform, isa);
  std::vector<Place> places(uniform.size());
  for (int input = 0; input < chain.inputs; ++input) places[input] = {INPUT, input, uniform[input]};
  for (int index = 0; index < std::ssize(chain.steps); ++index) {
    constants_.push_back(chain.steps[index].alpha);
    places[chain.inputs + index] = {CONSTANT, index, true};  // Unless an operation computes it.
  }
  Slots slots;
  for (int index = 0; index < std::ssize(operations); ++index) {
    const auto& [kernel, op, x, y, z, result, alpha, beta] = operations[index];
    places[result] = {RESULT, 0, false};
    if (index + 1 < std::ssize(operations)) {
      const int slot = slots.take(index, last_reader(operations, result), uniform[result]);
      places[result] = {SLOT, slot, uniform[result]};
    }
    instructions_.push_back({kernel, places[x], places[y], places[z], places[result], alpha, beta});
  }
  capacity_ = floats_per_buffer(slots.count());
}

void BlockFormula::evaluate(const FloatRows* inputs, FloatRows result, std::int64_t rows,
                            std::int64_t columns, bool streams) const {
  constexpr std::int64_t kLeastStreamedRun = 256;  // The ends of a run go through the caches.
  alignas(64) float slots[kStackFloats];
  StepArguments arguments;  // Set field by field: GCC would clear a new one with a slow `rep stos`.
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
    arguments.x = locate(step.x);
    arguments.y = locate(step.y);
    arguments.z = locate(step.z);
    arguments.result = locate(step.result);
    arguments.rows = one_run ? 1 : rows;
    arguments.columns = one_run ? rows * width : width;
    arguments.alpha = step.alpha;
    arguments.beta = step.beta;
    arguments.streams =
        streams && instructions_.size() == 1 && arguments.columns >= kLeastStreamedRun;
    step.kernel(arguments);
  }
}

}  // namespace weft::cpu
