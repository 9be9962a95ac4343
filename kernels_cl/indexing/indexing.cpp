#include <optional>

#include <weft/operators/copy.hpp>

#include "compute/indexing/walk.hpp"
#include "kernels_cl/first_refusal.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/runtime/extensions.hpp"
#include "walk.cl.hpp"
#include "walk_moves.cl.hpp"
#include "walk_numbers.cl.hpp"

namespace weft::opencl {
namespace {

using indexing::Walk;

// The largest power of two, up to 16, that divides everything that was or-ed into `bits`.
std::int64_t widest_word(std::int64_t bits) { return (bits | 16) & -(bits | 16); }

// All that the offsets into the data and the list are sums of, or-ed together.
std::int64_t stride_bits(const Walk& walk) {
  std::int64_t bits = walk.unit;
  for (int i = 0; i < kMaxRank; ++i) {
    for (const indexing::Loop& loop : {walk.lanes.loops[i], walk.steps.loops[i]}) {
      bits |= loop.stride.data | loop.stride.list;
    }
    bits |= walk.tuple[i].stride;
  }
  return bits;
}

Program number_program(DataType type) {
  Program program{kWalkCl, kWalkNumbersCl};
  if (type != DataType::F64 && is_float(type)) {
    return program.define_storage("T", type).define("NUMBER", "float").define("WRAPPING", "float");
  }
  const char* name = type == DataType::I32 ? "int" : type == DataType::I64 ? "long" : "double";
  return program.define("T", name)
      .define("NUMBER", name)
      .define("WRAPPING", is_float(type) ? "NUMBER" : "PASTE(u, NUMBER)")
      .define("LOAD_T(p, i)", "(p)[i]")
      .define("STORE_T(p, i, value)", "((p)[i] = (value))");
}

// One kernel over one walk.
struct WalkLaunch {
  Kernel kernel;
  Walk walk;
  std::optional<std::int32_t> option;  // The last argument; by default the word to move in.

  void run(const Invocation& call, Buffer data, Buffer indices, Buffer list) {
    const std::int64_t lanes = walk.lanes.count();
    const std::int64_t steps = walk.steps.count();
    if (steps == 0) return;
    const std::int64_t word = widest_word(stride_bits(walk) | data.offset | list.offset);
    kernel.launch(call, item_each(kernel, lanes, kLargeGroup), data, indices, list, walk,
                  static_cast<std::uint32_t>(lanes), static_cast<std::uint32_t>(steps),
                  option.value_or(static_cast<std::int32_t>(word)));
  }
};

// On a GPU neighbouring items move neighbouring words; on a CPU an item moves a whole run.
WalkLaunch moving(const char* name, const Walk& walk, const Device& device) {
  const std::int64_t run = walk.run_bytes();
  return {Kernel(device, Program{kWalkCl, kWalkMovesCl}, name),
          walk.widened(device.info().is_cpu ? run : widest_word(run)), std::nullopt};
}

// A gather or a sum.
class Reading final : public IFunction {
 public:
  explicit Reading(WalkLaunch launch) : launch_(std::move(launch)) {}

  // A sum has one input, which stands in for the indices that it never reads.
  void run(const Invocation& call) override {
    launch_.run(call, call.inputs[0], call.inputs.back(), call.outputs[0]);
  }

 private:
  WalkLaunch launch_;
};

class Scattering final : public IFunction {
 public:
  Scattering(std::unique_ptr<IFunction> copy, WalkLaunch launch)
      : copy_(std::move(copy)), launch_(std::move(launch)) {}

  void run(const Invocation& call) override {
    copy_->run({.inputs = call.inputs.first(1), .outputs = call.outputs, .queue = call.queue});
    launch_.run(call, call.outputs[0], call.inputs[1], call.inputs[2]);
  }

 private:
  std::unique_ptr<IFunction> copy_;
  WalkLaunch launch_;
};

std::string number_refusal(DataType type, const Device& device) {
  return type != DataType::F64 || lists(device.info(), kDoubles)
             ? ""
             : "the device has no f64 arithmetic";
}

Selection select_gather(const Walk& walk, Signature signature, const Device& device) {
  return {.refusal = item_count_refusal(signature.outputs[0]),
          .kernel = walk.run_bytes() > walk.unit ? "gather by rows" : "gather by elements",
          .signature = std::move(signature),
          .make = [walk, &device](const Signature&) {
            return std::make_unique<Reading>(moving("gather", walk, device));
          }};
}

Selection select_sum(const Walk& walk, Signature signature, const Device& device, bool exclusive) {
  const DataType type = signature.inputs[0].type;
  const std::string refusal =
      first_refusal({item_count_refusal(signature.outputs[0]), number_refusal(type, device)});
  if (!refusal.empty()) return {refusal};
  return {.kernel = "running sum",
          .signature = std::move(signature),
          .make = [walk, type, exclusive, &device](const Signature&) {
            return std::make_unique<Reading>(WalkLaunch{
                Kernel(device, number_program(type), "running_sum"), walk, exclusive ? 1 : 0});
          }};
}

WalkLaunch scattering(const Walk& walk, DataType type, Update update, const Device& device) {
  if (update == Update::REPLACE) return moving("scatter", walk, device);
  return {Kernel(device, number_program(type), "merge"), walk, static_cast<std::int32_t>(update)};
}

Selection select_scatter(const Walk& walk, Signature signature, const Device& device,
                         Update update) {
  const DataType type = signature.inputs[0].type;
  const std::string refusal = first_refusal(
      {item_count_refusal(signature.outputs[0]), item_count_refusal(signature.inputs[2]),
       update == Update::REPLACE ? "" : number_refusal(type, device)});
  if (!refusal.empty()) return {refusal};
  return {.kernel = "copy and scatter",
          .signature = std::move(signature),
          .make = [walk, type, update, &device](const Signature& accepted) {
            return std::make_unique<Scattering>(
                make_function(Copy{}, indexing::initial_copy(accepted), device),
                scattering(walk, type, update, device));
          }};
}

}  // namespace

WEFT_SELECT_EACH_WALK()

}  // namespace weft::opencl
