#include "compute/reduce/reduce.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <weft/opencl_kernel.hpp>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "compute/reduce/log_product.hpp"
#include "compute/reduce/recipe.hpp"
#include "kernels_cl/reduce/schedule.hpp"
#include "reduce.cl.hpp"
#include "reduce_algebra.cl.hpp"

namespace weft::opencl {
namespace {

using reduce::Algebra;
using reduce::Recipe;

constexpr std::int64_t kMaxGroup = 256;

const char* unsigned_type(std::size_t bytes) {
  static constexpr std::array kNames = {"uchar", "ushort", "uint", "ulong"};
  return kNames.at(std::countr_zero(bytes));
}

std::size_t total_bytes(const Recipe& recipe) { return recipe.wide ? 8 : 4; }

Program program_for(const Recipe& recipe) {
  // In the order of `Algebra`.
  static constexpr std::array kAlgebras = {"SUM", "SQUARES", "PRODUCT", "EXTREME", "POSITION"};
  const bool float_totals =
      is_float(recipe.output) && recipe.algebra != Algebra::EXTREME && !recipe.wide;
  return Program{kReduceAlgebraCl, kReduceCl}
      .define(kAlgebras.at(static_cast<std::size_t>(recipe.algebra)), 1)
      .define("IS_FLOAT", is_float(recipe.input) ? 1 : 0)
      .define("IS_WIDE", recipe.wide ? 1 : 0)
      .define("BITS", 8 * static_cast<std::int64_t>(size_of(recipe.input)))
      .define("ELEMENT", unsigned_type(size_of(recipe.input)))
      .define("TOTAL", float_totals ? "float" : unsigned_type(total_bytes(recipe)))
      .define("RESULT", unsigned_type(size_of(recipe.output)))
      .define("PACK", pack_of(recipe))
      .define("WORDS", pack_of(recipe) * static_cast<std::int64_t>(size_of(recipe.input)) / 4)
      .define("MAX_GROUP", kMaxGroup)
      .define("MAX_LOOPS", kMaxReduceLoops)
      .divide_exactly();
}

class ReduceFunction final : public IFunction {
 public:
  ReduceFunction(const Reduce& op, const Signature& signature, const Device& device)
      : recipe_(reduce::make_recipe(op, signature)),
        reduce_(device, program_for(recipe_), "reduce"),
        merge_(device, program_for(recipe_), "merge_parts"),
        group_(std::bit_floor<std::uint64_t>(
            std::min({kMaxGroup, reduce_.max_group(), merge_.max_group()}))),
        launches_(schedule_reduction(reduce::make_loop_nest(op, signature), recipe_, group_,
                                     device.info())) {
    if (recipe_.multiplies_logs()) {
      const reduce::LogTable logs =
          reduce::make_log_table(signature.inputs[0], signature.outputs[0], recipe_.terms);
      logs_ = device.allocate(sizeof logs, &logs);
    }
  }

  std::size_t scratch_bytes(int /*threads*/) const override {
    const ReduceSchedule& schedule = launches_.schedule;
    if (schedule.parts == 1) return 0;
    return total_bytes(recipe_) * pack_of(recipe_) * schedule.cells.iterations * schedule.parts;
  }

  void run(const Invocation& call) override {
    const auto& [schedule, team_shift, merge_team_shift, group] = launches_;
    const reduce::Coefficients& coefficients = recipe_;
    reduce_.launch(call, grid(team_shift, schedule.parts, group), call.inputs[0], call.outputs[0],
                   call.scratch, logs_.buffer(), coefficients, schedule, team_shift);
    if (schedule.parts == 1) return;
    merge_.launch(call, grid(merge_team_shift, 1, group_), call.scratch, call.outputs[0],
                  logs_.buffer(), coefficients, schedule, merge_team_shift);
  }

 private:
  Grid grid(std::uint32_t team_shift, std::int64_t parts, std::int64_t group) const {
    const std::int64_t cells = launches_.schedule.cells.iterations;
    return Grid::linear(round_up(cells << team_shift, group) * parts, group);
  }

  Recipe recipe_;
  Kernel reduce_;
  Kernel merge_;
  std::int64_t group_;
  ReduceLaunches launches_;
  Memory logs_;
};

}  // namespace

template <>
Selection select(const Reduce& op, Signature signature, const Device& device) {
  if (std::string refusal = reduce::refusal_of(op, signature); !refusal.empty()) return {refusal};
  const std::int64_t terms = reduce::term_count(op, signature.inputs[0].shape);
  const std::int64_t results = signature.outputs[0].count();
  if (std::max(terms, results) > reduce::kMostTerms) {
    return {message("there are {} results of {} terms; the kernel takes at most {} of either",
                    results, terms, reduce::kMostTerms)};
  }
  const bool by_rows = reduces_by_rows(reduce::make_loop_nest(op, signature));
  return {.kernel = by_rows ? "reduce rows" : "reduce columns",
          .signature = std::move(signature),
          .make = [op, &device](const Signature& accepted) {
            return std::make_unique<ReduceFunction>(op, accepted, device);
          }};
}

}  // namespace weft::opencl
