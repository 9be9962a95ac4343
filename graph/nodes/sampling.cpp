#include <weft/nodes/sampling.hpp>

#include "compute/message.hpp"
#include "compute/sampling/frame.hpp"
#include "graph/operator_node.hpp"

namespace weft {
namespace {

std::vector<Value> with_boxes(std::vector<Value> inputs, const Value& boxes, const Value& indices,
                              const Value& count) {
  inputs.push_back(boxes);
  inputs.push_back(indices ? indices : Tensor(TensorInfo{DataType::I32, {}}));
  return with_optional(std::move(inputs), count);
}

// Checked here, because the operator would take a plane too many for the boxes.
const std::vector<Value>& planes_of(const CameraFrame& frame) {
  const std::size_t expected = sampling::image_input_count({.frame = frame.format});
  require(frame.planes.size() == expected, "crop_resize: the {} frame has {} planes; expected {}",
          sampling::to_string(frame.format.pixels), frame.planes.size(), expected);
  return frame.planes;
}

}  // namespace

WEFT_OPERATOR_NODE(CropResize);
WEFT_OPERATOR_NODE(GridSample);
WEFT_OPERATOR_NODE(RoiAlign);
WEFT_OPERATOR_NODE(RoiPool);

Value crop_resize(const Value& images, const Value& boxes, const Value& indices,
                  const CropResize& options, const Value& count) {
  return add_operator(options, with_boxes({images}, boxes, indices, count));
}

Value crop_resize(const Value& images, const CropResize& options) {
  return add_operator(options, {images});
}

Value crop_resize(const CameraFrame& frame, const Value& boxes, const Value& indices,
                  CropResize options, const Value& count) {
  options.frame = frame.format;
  return add_operator(options, with_boxes(planes_of(frame), boxes, indices, count));
}

Value crop_resize(const CameraFrame& frame, CropResize options) {
  options.frame = frame.format;
  return add_operator(options, planes_of(frame));
}

Value grid_sample(const Value& images, const Value& grid, const GridSample& options) {
  return add_operator(options, {images, grid});
}

Value roi_align(const Value& features, const Value& regions, const RoiAlign& options,
                const Value& count) {
  return add_operator(options, with_optional({features, regions}, count));
}

Value roi_pool(const Value& features, const Value& regions, const RoiPool& options,
               const Value& count) {
  return add_operator(options, with_optional({features, regions}, count));
}

}  // namespace weft
