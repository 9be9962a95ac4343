#include <weft/nodes/detection.hpp>
#include <weft/nodes/typed.hpp>

#include "compute/message.hpp"
#include "graph/operator_node.hpp"

namespace weft {
namespace {

Detections detections_of(const std::vector<Value>& outputs) {
  return {outputs[0], outputs[1], outputs[2], outputs[3], outputs[4], outputs[5]};
}

}  // namespace

WEFT_OPERATOR_NODE(BoxTransform);
WEFT_OPERATOR_NODE(TopK);
WEFT_OPERATOR_NODE(NonMaxSuppression);
WEFT_OPERATOR_NODE(NonZero);
WEFT_OPERATOR_NODE(GenerateProposals);
WEFT_OPERATOR_NODE(PriorBoxes);
WEFT_OPERATOR_NODE(SsdPostprocess);

Value box_transform(const Value& boxes, const Value& deltas, const BoxTransform& options) {
  return add_operator(options, {boxes, deltas});
}

Ranked top_k(const Value& x, const TopK& options) {
  const std::vector<Value> outputs = add_node(make_node(options), {x});
  return {outputs[0], outputs[1]};
}

Positions non_zero(const Value& x) {
  require(!x.info().quantization, "non_zero: the input is quantised; expected plain numbers");
  const std::vector<Value> outputs = add_node(make_node(NonZero{}), {cast(x, DataType::BOOL)});
  return {outputs[0], outputs[1]};
}

Detections non_max_suppression(const Value& boxes, const Value& scores,
                               const NonMaxSuppression& options, const SuppressionInputs& inputs) {
  NonMaxSuppression suppression = options;
  suppression.has_labels = static_cast<bool>(inputs.labels);
  suppression.has_count = static_cast<bool>(inputs.count);
  return detections_of(
      add_node(make_node(suppression),
               with_optional(with_optional({boxes, scores}, inputs.labels), inputs.count)));
}

Proposals generate_proposals(const Value& scores, const Value& deltas, const Value& anchors,
                             const GenerateProposals& options) {
  const std::vector<Value> outputs = add_node(make_node(options), {scores, deltas, anchors});
  return {outputs[0], outputs[1], outputs[2]};
}

Value prior_boxes(const Value& features, const PriorBoxes& options) {
  return add_operator(options, {features});
}

Detections ssd_postprocess(const Value& deltas, const Value& scores, const Value& anchors,
                           const SsdPostprocess& options) {
  return detections_of(add_node(make_node(options), {deltas, scores, anchors}));
}

}  // namespace weft
