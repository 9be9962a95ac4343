// Concatenation in place: kernels write the parts straight into the joined tensor. One that is
// the beginning of a later one, as in a DenseNet, lies within that.
#pragma once

#include <map>
#include <set>

#include "graph/plan/schedule_builder.hpp"

namespace weft {

class Joins {
 public:
  // Finds the values that only a concatenation and its beginnings read.
  Joins(const Network& network, const GraphContext& context, ScheduleBuilder& builder);

  // The place of a node's result within a joined tensor, if it is such a value and the selected
  // kernel can write it there. `selection` then has the strides of that place.
  std::optional<Placed> place_part(const NodeRecord& record, std::size_t slot,
                                   Selection& selection);

  // The result of a concatenation that some part has been placed in.
  std::optional<Placed> whole_of(const NodeRecord& record) const;
  // Where input `index` of that concatenation belongs.
  Placed part_of(const NodeRecord& record, std::size_t index) const;
  // Notes that all its parts are in place.
  void finish(const NodeRecord& record);
  // Whether the tensor lies within a joined one that later steps will still write to.
  bool is_in_unfinished(const Placed& tensor) const {
    return unfinished_.contains(tensor.at.block);
  }

 private:
  struct Part {
    const NodeRecord* join;
    std::size_t index;
  };

  struct Join {
    ValueId outer;  // The joined tensor that its result lies in, which may be its own.
    std::vector<std::int64_t> starts = {};  // Along the joined axis.
  };

  const Network& network_;
  const GraphContext& context_;
  ScheduleBuilder& builder_;
  std::map<ValueId, Part> parts_;
  std::map<const NodeRecord*, Join> joins_;
  std::map<ValueId, Placed> wholes_;
  std::set<int> unfinished_;  // Blocks.
};

}  // namespace weft
