#include <weft/layer.hpp>
#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/detection.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/sampling.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/translators.hpp"
#include "graph/nodes/precision.hpp"

namespace weft::onnx {
namespace {

// Gives rows of (image, class, box), and their count.
Values translate_suppression(Node& node) {
  require_rank(node.input(1).info(), "the scores", 3, 3);
  NonMaxSuppression options{.by_class = true};
  store_number(&options.max_per_class, DataType::I64,
               std::min(node.number("", 2).value_or(0), 1e18));
  options.iou_threshold = static_cast<float>(node.number("", 3).value_or(0));
  options.score_threshold =
      static_cast<float>(node.number("", 4).value_or(options.score_threshold));
  if (node.flag("center_point_box")) options.format = BoxFormat::CENTER_SIZE;
  const Detections kept =
      non_max_suppression(node.input(0), transpose(node.input(1), {0, 2, 1}), options);
  return {cast(stack({kept.images, kept.classes, kept.indices}, 1), DataType::I64), kept.count};
}

// ONNX has an axis in each row, and an element in each column.
Values translate_non_zero(Node& node) {
  const Positions found = non_zero(node.input(0));
  return {cast(transpose(first_rows(found.indices, found.count)), DataType::I64)};
}

// Before opset 16 there was no half-pixel shift.
Values translate_roi_align(Node& node) {
  const bool aligned = node.opset() >= 16 && node.choice("coordinate_transformation_mode",
                                                         {"half_pixel", "output_half_pixel"}) == 0;
  const Value images = cast(reshape(node.input(2), {-1, 1}), DataType::F32);
  return {roi_align(node.input(0), concat({images, widened(node.input(1))}, 1),
                    {{node.integer("output_height", 1), node.integer("output_width", 1)},
                     node.real("spatial_scale", 1),
                     node.integer("sampling_ratio", 0),
                     aligned,
                     {},
                     node.choice("mode", {"avg", "max"}) == 1})};
}

Values translate_roi_pool(Node& node) {
  return {roi_pool(node.input(0), node.input(1),
                   {Dims(node.required<Integers>("pooled_shape")), node.real("spatial_scale", 1)})};
}

}  // namespace

Translators detection_translators() {
  return {
      {"MaxRoiPool", {translate_roi_pool}},
      {"NonMaxSuppression", {translate_suppression, {2, 3, 4}, true}},
      {"NonZero", {translate_non_zero}},
      {"RoiAlign", {translate_roi_align}},
  };
}

}  // namespace weft::onnx
