// Appends blocks and steps to a schedule, and their rows to its plan.
#pragma once

#include <exception>

#include "graph/network.hpp"
#include "graph/plan/schedule.hpp"

namespace weft {

// A tensor at one place, in one layout.
struct Placed {
  Location at;
  TensorInfo info;
  int row = -1;  // The row of the plan that gives it; none for a constant.
};

class ScheduleBuilder {
 public:
  explicit ScheduleBuilder(const GraphContext& context) : context_(context) {}

  Placed caller_tensor(const TensorInfo& info, Space space);
  Placed temporary(const TensorInfo& info, Space space);
  Placed constant(const Constant& constant, const TensorInfo& layout, Space space);

  // A row that runs nothing.
  int add_row(PlanStep row);

  // Runs a node's selected kernel, and sets the `row` of its outputs.
  void compute(const NodeRecord& record, const Selection& selection, std::span<const Placed> inputs,
               std::span<Placed> outputs, PlanStep::Kind kind = PlanStep::Kind::COMPUTE);

  // Copies within one space. `name` says which tensor it is, for the plan.
  Placed copy(const Placed& from, Placed to, const std::string& name);
  // Copies a dense tensor into the same layout in the other space.
  Placed transfer(const Placed& from, Placed to, const std::string& name);
  // Whether `share` can make the tensor visible in the other space without a copy.
  bool can_share(const Placed& tensor) const;
  Placed share(const Placed& tensor, const std::string& name);
  // The tensor, or a copy of it if it lies in shared memory.
  Placed unshared(const Placed& tensor, const std::string& name);

  // Ends the schedule, and keeps `inputs` in memory for the `rest`.
  void split(std::shared_ptr<const Network> rest, std::span<const Placed> inputs);

  Schedule& schedule() { return schedule_; }

  // Makes the device's functions on all threads, so that their programs build side by side.
  Schedule finish();

 private:
  struct Unmade {
    std::size_t step;
    NodeRecord record;
    Selection selection;
    std::unique_ptr<IFunction> function = {};
    std::exception_ptr failure = {};
  };

  void set_function(Step& step, std::unique_ptr<IFunction> function);
  Location add_block(Block block);
  Placed add_transfer(std::unique_ptr<IFunction> function, const char* kernel, const Placed& from,
                      Placed to, const std::string& name);

  const GraphContext& context_;
  Schedule schedule_;
  std::vector<Unmade> unmade_;
};

// The row of a node, but for its kernel and its outputs.
PlanStep row_for(const NodeRecord& record, PlanStep::Kind kind, std::span<const Placed> inputs);

}  // namespace weft
