#include "compute/detection/selection.hpp"

#include <algorithm>

#include "compute/detection/sequence.hpp"
#include "compute/message.hpp"

namespace weft::detection {
namespace {

void make_row_major(TensorInfo& tensor) { tensor.strides = tensor.row_major().strides; }

void make_outputs_row_major(Signature& signature) {
  for (TensorInfo& output : signature.outputs) make_row_major(output);
}

// The engines count in 32 bits, and round counts up.
Selection selection_of(std::string kernel, Signature signature, decltype(Selection::make) make) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 30;
  std::vector<TensorInfo> tensors = signature.outputs;
  tensors.insert(tensors.end(), signature.inputs.begin(), signature.inputs.end());
  for (const TensorInfo& tensor : tensors) {
    std::int64_t extent = 1;  // An empty axis does not excuse the others.
    for (const std::int64_t size : tensor.shape) extent *= std::max<std::int64_t>(size, 1);
    if (extent <= kMostElements) continue;
    return {.refusal = message("{} spans more than {} elements", tensor, kMostElements)};
  }
  return {.kernel = std::move(kernel), .signature = std::move(signature), .make = std::move(make)};
}

// The best classes of each anchor, among scores [N, R, C] that are row-major.
TopKPlan plan_best_classes(const SsdPostprocess& ssd, const TensorInfo& scores) {
  TopKPlan plan = plan_top_k({.k = rows_per_box(ssd, scores.shape)}, scores);
  plan.lists.steps.start = ssd.has_background;
  plan.lists.length -= ssd.has_background;
  return plan;
}

// Suppresses by each anchor's first score among `best`, and reports all of them.
SuppressionPlan plan_fast_form(const SsdPostprocess& ssd, const TensorInfo& boxes,
                               const TensorInfo& best) {
  TensorInfo first = best;
  first.shape[2] = 1;
  SuppressionPlan plan = plan_suppression(suppression_of(ssd), boxes, first);
  plan.labels = Labels::ONLY_REPORTED;
  plan.rows_per_box = static_cast<std::int32_t>(best.shape[2]);
  return plan;
}

SuppressionPlan plan_regular_form(const SsdPostprocess& ssd, const TensorInfo& boxes,
                                  const TensorInfo& scores) {
  NonMaxSuppression suppression = suppression_of(ssd);
  suppression.first_class = ssd.has_background;
  SuppressionPlan plan = plan_suppression(suppression, boxes, scores);
  plan.first_class = 0;
  return plan;
}

SuppressionPlan plan_rois(const GenerateProposals& proposals, const TensorInfo& boxes,
                          const Signature& signature) {
  const TensorInfo& map = signature.inputs[0];
  const TensorInfo scores(map.type, {boxes.shape[0], boxes.shape[1], 1}, map.quantization);
  SuppressionPlan plan = plan_suppression(suppression_of(proposals), boxes, scores);
  plan.as_rois = true;
  plan.output_storage = storage_of(signature.outputs[0]);
  return plan;
}

}  // namespace

Selection select_steps(const BoxTransform& transform, Signature signature,
                       Engine<DecodePlan> decode) {
  for (TensorInfo& input : signature.inputs) make_row_major(input);
  make_outputs_row_major(signature);
  auto make = [transform, decode = std::move(decode)](const Signature& tensors) {
    return decode(plan_decode(transform, tensors.inputs[0], tensors.inputs[1], tensors.outputs[0]));
  };
  return selection_of("decode", std::move(signature), std::move(make));
}

Selection select_steps(const TopK& top, Signature signature, Engine<TopKPlan> rank) {
  Operand& input = signature.inputs[0];
  input.lay_out_as(input.in_order(input.axis_order()));
  for (TensorInfo& output : signature.outputs) output = output.in_order(input.axis_order());
  auto make = [top, rank = std::move(rank)](const Signature& tensors) {
    return rank(plan_top_k(top, tensors.inputs[0]));
  };
  return selection_of("rank", std::move(signature), std::move(make));
}

Selection select_steps(const NonMaxSuppression& suppression, Signature signature,
                       Engine<SuppressionPlan> suppress) {
  if (signature.inputs[0].strides[-1] != 1) make_row_major(signature.inputs[0]);
  for (TensorInfo& input : std::span(signature.inputs).subspan(2)) make_row_major(input);
  make_outputs_row_major(signature);
  auto make = [suppression, suppress = std::move(suppress)](const Signature& tensors) {
    return suppress(plan_suppression(suppression, tensors.inputs[0], tensors.inputs[1]));
  };
  return selection_of("suppress", std::move(signature), std::move(make));
}

Selection select_steps(const PriorBoxes& priors, Signature signature, Engine<Grid> grid) {
  make_outputs_row_major(signature);
  auto make = [priors, grid = std::move(grid)](const Signature& tensors) {
    const Shape& features = tensors.inputs[0].shape;
    return grid({plan_grid(priors, features), first_cell(priors, features)});
  };
  return selection_of("grid", std::move(signature), std::move(make));
}

Selection select_steps(const GenerateProposals& proposals, Signature signature, Engine<Grid> grid,
                       Engine<DecodePlan> decode, Engine<SuppressionPlan> suppress) {
  // With channels last, scores and deltas lie in the order of the candidates.
  for (const int i : {0, 1}) signature.inputs[i].lay_out_as(signature.inputs[i].channels_last());
  make_row_major(signature.inputs[2]);
  make_outputs_row_major(signature);
  auto make = [proposals, grid = std::move(grid), decode = std::move(decode),
               suppress = std::move(suppress)](const Signature& tensors) {
    const Shape& map = tensors.inputs[0].shape;
    const TensorInfo anchors(DataType::F32, {map.slice(1, 4).product(), 4});
    const TensorInfo boxes(DataType::F32, {map[0], anchors.shape[0], 4});
    const TensorInfo deltas(tensors.inputs[1].type, boxes.shape, tensors.inputs[1].quantization);

    auto steps = std::make_unique<Sequence>();
    const auto anchors_at = steps->temporary(anchors);
    const auto boxes_at = steps->temporary(boxes);
    steps->add(grid({plan_grid(proposals, map, tensors.inputs[2])}), {Sequence::input(2)},
               {anchors_at});
    steps->add(decode(plan_decode(transform_of(proposals), anchors, deltas, boxes)),
               {anchors_at, Sequence::input(1)}, {boxes_at});
    steps->add(suppress(plan_rois(proposals, boxes, tensors)), {boxes_at, Sequence::input(0)},
               Sequence::outputs(tensors.outputs.size()));
    return steps;
  };
  return selection_of("grid, decode, suppress", std::move(signature), std::move(make));
}

Selection select_steps(const SsdPostprocess& ssd, Signature signature, Engine<DecodePlan> decode,
                       Engine<TopKPlan> rank, Engine<SuppressionPlan> suppress) {
  for (const int i : {0, 2}) make_row_major(signature.inputs[i]);
  if (!ssd.regular) make_row_major(signature.inputs[1]);
  make_outputs_row_major(signature);
  auto make = [ssd, decode = std::move(decode), rank = std::move(rank),
               suppress = std::move(suppress)](const Signature& tensors) {
    const TensorInfo& scores = tensors.inputs[1];
    const TensorInfo boxes(DataType::F32, tensors.inputs[0].shape);
    const auto outputs = Sequence::outputs(tensors.outputs.size());

    auto steps = std::make_unique<Sequence>();
    const auto boxes_at = steps->temporary(boxes);
    steps->add(decode(plan_decode(transform_of(ssd), tensors.inputs[2], tensors.inputs[0], boxes)),
               {Sequence::input(2), Sequence::input(0)}, {boxes_at});
    if (ssd.regular) {
      steps->add(suppress(plan_regular_form(ssd, boxes, scores)), {boxes_at, Sequence::input(1)},
                 outputs);
      return steps;
    }
    const Shape ranked = {scores.shape[0], scores.shape[1], rows_per_box(ssd, scores.shape)};
    const TensorInfo best(scores.type, ranked, scores.quantization);
    const auto best_at = steps->temporary(best);
    const auto classes_at = steps->temporary({DataType::I32, ranked});
    steps->add(rank(plan_best_classes(ssd, scores)), {Sequence::input(1)}, {best_at, classes_at});
    steps->add(suppress(plan_fast_form(ssd, boxes, best)), {boxes_at, best_at, classes_at},
               outputs);
    return steps;
  };
  return selection_of(ssd.regular ? "decode, suppress" : "decode, rank, suppress",
                      std::move(signature), std::move(make));
}

}  // namespace weft::detection
