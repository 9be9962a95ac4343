#include "graph/plan/schedule_builder.hpp"

#include <algorithm>

#include <weft/operators/copy.hpp>

#include "compute/addressable.hpp"
#include "compute/footprint.hpp"
#include "compute/join.hpp"
#include "compute/message.hpp"
#include "compute/substitute.hpp"
#include "graph/builtin_node.hpp"
#include "graph/plan/constants.hpp"
#include "graph/plan/transfers.hpp"
#include "graph/select.hpp"
#include "kernels_cl/runtime/pinned_upload.hpp"

namespace weft {
namespace {

std::vector<Location> locations_of(std::span<const Placed> tensors) {
  std::vector<Location> locations;
  locations.reserve(tensors.size());
  for (const Placed& tensor : tensors) locations.push_back(tensor.at);
  return locations;
}

// Only a node from outside can have its own way, which costs selecting again.
std::unique_ptr<IFunction> make_function(const NodeRecord& record, const Selection& selection,
                                         const GraphContext& context) {
  return dynamic_cast<const BuiltinNode*>(record.node.get()) != nullptr
             ? selection.make(selection.signature)
             : record.node->instantiate_node(context, record.hints, selection.signature);
}

}  // namespace

PlanStep row_for(const NodeRecord& record, PlanStep::Kind kind, std::span<const Placed> inputs) {
  PlanStep row{kind, record.names, join(record.operators, " + "), record.hints.target};
  row.note = record.note;
  for (const Placed& input : inputs) {
    if (input.row >= 0) row.sources.push_back(input.row);
  }
  return row;
}

Location ScheduleBuilder::add_block(Block block) {
  schedule_.blocks.push_back(std::move(block));
  return {static_cast<int>(schedule_.blocks.size() - 1), schedule_.blocks.back().space};
}

int ScheduleBuilder::add_row(PlanStep row) {
  if (row.target == TargetHint::OPENCL) {
    schedule_.plan.opencl_device = context_.opencl_device()->info().name;
  }
  schedule_.rows.push_back(std::move(row));
  return static_cast<int>(schedule_.rows.size() - 1);
}

Placed ScheduleBuilder::caller_tensor(const TensorInfo& info, Space space) {
  return {add_block({Block::Kind::CALLER, space}), info};
}

Placed ScheduleBuilder::temporary(const TensorInfo& info, Space space) {
  const Range bytes = footprint(info);
  Location at = add_block({Block::Kind::ARENA, space, addressable(bytes.size())});
  at.offset = -bytes.begin;
  return {at, info};
}

Placed ScheduleBuilder::constant(const Constant& constant, const TensorInfo& layout, Space space) {
  const opencl::Device* device = space == Space::DEVICE ? context_.opencl_device() : nullptr;
  const auto [address, keep_alive] = materialize(constant, layout, device);
  return {add_block({Block::Kind::CONSTANT, space, 0, address, 0, keep_alive}), layout};
}

void ScheduleBuilder::compute(const NodeRecord& record, const Selection& selection,
                              std::span<const Placed> inputs, std::span<Placed> outputs,
                              PlanStep::Kind kind) {
  const Space space = space_of(record.hints.target);
  const int index = add_row(row_for(record, kind, inputs));
  PlanStep& row = schedule_.rows[index];
  row.kernel = selection.kernel;
  row.outputs = selection.signature.outputs;
  row.operations = record.node->operations(selection.signature);
  for (Placed& output : outputs) output.row = index;

  const auto is_empty = [](const Placed& tensor) { return tensor.info.count() == 0; };
  if (!outputs.empty() && std::ranges::all_of(outputs, is_empty)) return;
  schedule_.steps.push_back({space == Space::HOST ? Step::Kind::HOST : Step::Kind::DEVICE,
                             nullptr,
                             locations_of(inputs),
                             locations_of(outputs),
                             {},
                             index});
  if (space == Space::DEVICE) {
    unmade_.push_back({schedule_.steps.size() - 1, record, selection});
  } else {
    set_function(schedule_.steps.back(), make_function(record, selection, context_));
  }
}

void ScheduleBuilder::set_function(Step& step, std::unique_ptr<IFunction> function) {
  const std::size_t bytes = function->scratch_bytes(context_.thread_pool().threads());
  PlanStep& row = schedule_.rows[step.row];
  row.scratch_bytes = bytes;
  if (const auto* other = dynamic_cast<const Substitute*>(function.get())) {
    row.kernel = other->kernel();
  }
  const Space space = step.kind == Step::Kind::HOST ? Space::HOST : Space::DEVICE;
  if (bytes > 0) step.scratch = add_block({Block::Kind::ARENA, space, bytes});
  step.function = std::move(function);
}

Schedule ScheduleBuilder::finish() {
  const auto make = [&](std::int64_t index, int /*thread*/) {
    Unmade& next = unmade_[index];
    try {
      next.function = on_behalf_of(
          next.record, [&] { return make_function(next.record, next.selection, context_); });
    } catch (...) {
      next.failure = std::current_exception();
    }
  };
  if (!unmade_.empty()) context_.thread_pool().parallel_for(std::ssize(unmade_), make);
  for (Unmade& made : unmade_) {
    if (made.failure) std::rethrow_exception(made.failure);
    set_function(schedule_.steps[made.step], std::move(made.function));
  }
  schedule_.blocks.shrink_to_fit();
  schedule_.steps.shrink_to_fit();
  return std::move(schedule_);
}

Placed ScheduleBuilder::copy(const Placed& from, Placed to, const std::string& name) {
  const NodeRecord record{make_node(Copy{}), {}, {}, 0, {name}, {"copy"}, {target_in(to.at.space)}};
  const Selection selection =
      select_for(*record.node, context_, record.hints, {{from.info}, {to.info}});
  require(static_cast<bool>(selection), "cannot change the layout of \"{}\": {}", name,
          selection.refusal);
  compute(record, selection, {&from, 1}, {&to, 1}, PlanStep::Kind::COPY);
  return to;
}

Placed ScheduleBuilder::transfer(const Placed& from, Placed to, const std::string& name) {
  const std::size_t bytes = from.info.bytes();
  if (to.at.space == Space::DEVICE) {
    std::unique_ptr<IFunction> upload;
    if constexpr (WEFT_HAS_OPENCL) upload = opencl::pinned_upload(*context_.opencl_device(), bytes);
    if (!upload) upload = std::make_unique<Upload>(bytes);
    return add_transfer(std::move(upload), "upload", from, std::move(to), name);
  }
  return add_transfer(std::make_unique<Download>(bytes), "download", from, std::move(to), name);
}

bool ScheduleBuilder::can_share(const Placed& tensor) const {
  const Block& block = schedule_.blocks[tensor.at.block];
  const opencl::DeviceInfo& device = context_.opencl_device()->info();
  return device.shares_host_memory && block.bytes > 0 && block.bytes < device.max_allocation &&
         (block.kind == Block::Kind::ARENA || block.kind == Block::Kind::SHARED);
}

Placed ScheduleBuilder::share(const Placed& tensor, const std::string& name) {
  Placed other = tensor;
  other.at.space = tensor.at.space == Space::HOST ? Space::DEVICE : Space::HOST;
  Block& block = schedule_.blocks[tensor.at.block];
  if (block.kind == Block::Kind::SHARED) return other;  // Another view of it has crossed already.
  block.kind = Block::Kind::SHARED;
  block.shared = std::make_shared<SharedMemory>(*context_.opencl_device(), block.bytes,
                                                block.space == Space::HOST);
  return add_transfer(std::make_unique<Publish>(*block.shared), "map", tensor, other, name);
}

Placed ScheduleBuilder::unshared(const Placed& tensor, const std::string& name) {
  if (schedule_.blocks[tensor.at.block].kind != Block::Kind::SHARED) return tensor;
  return copy(tensor, temporary(tensor.info.in_order(tensor.info.axis_order()), tensor.at.space),
              name);
}

void ScheduleBuilder::split(std::shared_ptr<const Network> rest, std::span<const Placed> inputs) {
  PlanStep row{PlanStep::Kind::SPLIT, {}, "split", TargetHint::CPU};
  int deciding = 0;
  schedule_.outputs.reserve(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].row >= 0) row.sources.push_back(inputs[i].row);
    schedule_.outputs.push_back(inputs[i].info);
    if (rest->inputs[i].shapes_the_plan && deciding++ == 0) row.nodes = {rest->inputs[i].port.name};
  }
  row.note = "the rest is planned for its values";
  if (deciding > 1) row.note += message(" and those of {} more tensors", deciding - 1);
  add_row(std::move(row));
  schedule_.handed_over = locations_of(inputs);
  schedule_.rest = std::move(rest);
}

Placed ScheduleBuilder::add_transfer(std::unique_ptr<IFunction> function, const char* kernel,
                                     const Placed& from, Placed to, const std::string& name) {
  PlanStep row{PlanStep::Kind::TRANSFER, {name}, "transfer", target_in(to.at.space), kernel};
  row.outputs = {to.info};
  if (from.row >= 0) row.sources = {from.row};
  to.row = add_row(std::move(row));
  const Step::Kind kind =
      to.at.space == Space::DEVICE ? Step::Kind::TO_DEVICE : Step::Kind::TO_HOST;
  schedule_.steps.push_back({kind, std::move(function), {from.at}, {to.at}, {}, to.row});
  return to;
}

}  // namespace weft
