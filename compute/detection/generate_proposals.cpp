#include "compute/detection/reference_steps.hpp"
#include "compute/detection/rules.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace detection {
namespace {

// [N, per_anchor A, H, W] as float32 [N, H W A, per_anchor].
Tensor by_candidate(const TensorView& map, std::int64_t per_anchor) {
  const Shape& shape = map.info.shape;
  const std::int64_t candidates = shape.slice(1, 4).product() / per_anchor;
  const Tensor result(TensorInfo{DataType::F32, {shape[0], candidates, per_anchor}});
  store_reals(to_reals(map), {result.data, TensorInfo(DataType::F32, shape).channels_last()});
  return result;
}

Tensor all_anchors(const TensorView& anchors, const Shape& scores, float spatial_scale) {
  const Tensor result(TensorInfo{DataType::F32, {scores.slice(1, 4).product(), 4}});
  std::int64_t candidate = 0;
  for_each_index({scores[2], scores[3], scores[1]}, [&](const Dims& index) {
    const float y = static_cast<float>(index[0]) * (1 / spatial_scale);
    const float x = static_cast<float>(index[1]) * (1 / spatial_scale);
    const Box box = box_at(anchors, {index[2], 0});
    store_box(result, {candidate++, 0}, {box[0] + x, box[1] + y, box[2] + x, box[3] + y});
  });
  return result;
}

}  // namespace

BoxTransform transform_of(const GenerateProposals& proposals) {
  return {.image = proposals.image, .convention = proposals.convention};
}

NonMaxSuppression suppression_of(const GenerateProposals& proposals) {
  return {.iou_threshold = proposals.iou_threshold,
          .max_detections = proposals.post_nms_top_n,
          .max_candidates = proposals.pre_nms_top_n,
          .min_size = proposals.min_size * proposals.image_scale,
          .convention = proposals.convention};
}

}  // namespace detection

template <>
Description describe(const GenerateProposals& proposals) {
  return {"generate_proposals", message("{} of the best {}, iou {}", proposals.post_nms_top_n,
                                        proposals.pre_nms_top_n, proposals.iou_threshold)};
}

template <>
std::vector<TensorInfo> infer(const GenerateProposals& proposals, Operands inputs) {
  using namespace detection;
  using enum DataType;
  require_input_count(inputs, 3, 3);
  require_prediction_type(inputs[0], "scores");
  require_prediction_type(inputs[1], "deltas");
  require_box_type(inputs[2], "anchors");
  require_rank(inputs[0], "scores", 4, 4);
  const Shape& map = inputs[0].shape;
  require_shape(inputs[1], "deltas", {map[0], 4 * map[1], map[2], map[3]});
  require_shape(inputs[2], "anchors", {map[1], 4});
  require_image(proposals.image);
  require_positive(proposals.spatial_scale, "spatial_scale");
  require_positive(proposals.image_scale, "image_scale");
  require_limit(proposals.pre_nms_top_n, "pre_nms_top_n");
  require_limit(proposals.post_nms_top_n, "post_nms_top_n");
  // The rois hold an image's number in their own type, and float16 counts exactly up to here.
  constexpr std::int64_t kMostImages = 2048;
  require(map[0] <= kMostImages, "there are {} images; expected at most {}", map[0], kMostImages);

  const std::int64_t candidates = map.slice(1, 4).product();
  const std::vector<Operand> decoded = {TensorInfo(F32, {map[0], candidates, 4}),
                                        TensorInfo(F32, {map[0], candidates, 1})};
  const std::vector<TensorInfo> kept = infer(suppression_of(proposals), decoded);
  const Shape rois = {kept[1].count(), 5};
  return {is_float(inputs[1].type) ? TensorInfo(inputs[1].type, rois)
                                   : TensorInfo(U16, rois, {0.125F, 0}),
          kept[1], kept[2]};
}

template <>
void reference(const GenerateProposals& proposals, Views inputs, Views outputs) {
  using namespace detection;
  const Tensor scores = by_candidate(inputs[0], 1);
  const Tensor deltas = by_candidate(inputs[1], 4);
  const Tensor anchors = all_anchors(inputs[2], inputs[0].info.shape, proposals.spatial_scale);
  const Tensor boxes(deltas.info);
  reference(transform_of(proposals), std::array<TensorView, 2>{anchors, deltas},
            std::array<TensorView, 1>{boxes});
  std::vector<Detection> kept =
      suppress(suppression_of(proposals), std::array<TensorView, 2>{boxes, scores});

  const TensorView& rois = outputs[0];
  store_real(outputs[2], {}, static_cast<double>(kept.size()));
  kept.resize(rois.info.shape[0]);
  for (std::int64_t row = 0; row < std::ssize(kept); ++row) {
    store_number(address_of(rois, {row, 0}), rois.info.type, static_cast<double>(kept[row].image));
    store_box(rois, {row, 1}, kept[row].box);
    store_real(outputs[1], {row}, kept[row].score);
  }
}

}  // namespace weft
