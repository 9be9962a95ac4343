// Each detection operator on a target's engines. The layouts asked for, the refusals and the steps
// are the same on every target.
#pragma once

#include "compute/detection/planning.hpp"

namespace weft::detection {

// Makes a target's function for a plan.
template <class Plan>
using Engine = std::function<std::unique_ptr<IFunction>(const Plan&)>;

// A grid with its own cells; if there are none, they are its input.
struct Grid {
  GridPlan plan;
  std::vector<float> cells = {};
};

Selection select_steps(const BoxTransform& transform, Signature signature,
                       Engine<DecodePlan> decode);
Selection select_steps(const TopK& top, Signature signature, Engine<TopKPlan> rank);
Selection select_steps(const NonMaxSuppression& suppression, Signature signature,
                       Engine<SuppressionPlan> suppress);
Selection select_steps(const PriorBoxes& priors, Signature signature, Engine<Grid> grid);
Selection select_steps(const GenerateProposals& proposals, Signature signature, Engine<Grid> grid,
                       Engine<DecodePlan> decode, Engine<SuppressionPlan> suppress);
Selection select_steps(const SsdPostprocess& ssd, Signature signature, Engine<DecodePlan> decode,
                       Engine<TopKPlan> rank, Engine<SuppressionPlan> suppress);

// `engines` can be called with each kind of plan. Only the calls that `Op` needs are linked.
template <class Engines, class Op>
Selection select_on(const Engines& engines, const Op& op, Signature signature) {
  if constexpr (std::is_same_v<Op, GenerateProposals> || std::is_same_v<Op, SsdPostprocess>) {
    return select_steps(op, std::move(signature), engines, engines, engines);
  } else {
    return select_steps(op, std::move(signature), engines);
  }
}

}  // namespace weft::detection

// Specialises a target's `select`, in its namespace, to use the `engines` of its `device`.
#define WEFT_SELECT_ON_ENGINES(Op, engines)                                   \
  template <>                                                                 \
  Selection select(const Op& op, Signature signature, const Device& device) { \
    return detection::select_on(engines, op, std::move(signature));           \
  }

#define WEFT_SELECT_EACH_DETECTION_OPERATOR(engines) \
  WEFT_SELECT_ON_ENGINES(BoxTransform, engines)      \
  WEFT_SELECT_ON_ENGINES(GenerateProposals, engines) \
  WEFT_SELECT_ON_ENGINES(NonMaxSuppression, engines) \
  WEFT_SELECT_ON_ENGINES(PriorBoxes, engines)        \
  WEFT_SELECT_ON_ENGINES(SsdPostprocess, engines)    \
  WEFT_SELECT_ON_ENGINES(TopK, engines)
