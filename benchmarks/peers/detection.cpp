#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

std::array<float, 4> weights_of(const Attributes& attributes) {
  const std::vector<float> weights = attributes.reals("weights");
  return {weights.at(0), weights.at(1), weights.at(2), weights.at(3)};
}

// Each of `values`, cut to the count.
Outputs counted(std::initializer_list<Value> values, const Value& count) {
  Outputs outputs;
  for (const Value& value : values) outputs.emplace_back(value, count);
  return outputs;
}

Outputs transform(const Inputs& in, const Attributes& attributes) {
  return {box_transform(in[0], in[1], {.weights = weights_of(attributes)})};
}

Outputs top(const Inputs& in, const Attributes& attributes) {
  const Ranked best = top_k(
      in[0], {attributes.integer("k"), attributes.integer("axis"), attributes.flag("largest")});
  return {best.values, best.indices};
}

Outputs suppression(const Inputs& in, const Attributes& attributes) {
  const Detections found = non_max_suppression(
      in[0], in[1],
      {.iou_threshold = attributes.real("iou"), .max_detections = attributes.integer("limit")},
      {.labels = in.size() > 2 ? in[2] : Value()});
  return counted({found.indices}, found.count);
}

Outputs suppression_by_class(const Inputs& in, const Attributes& attributes) {
  const Detections found = non_max_suppression(in[0], in[1],
                                               {.iou_threshold = attributes.real("iou"),
                                                .score_threshold = attributes.real("score"),
                                                .max_per_class = attributes.integer("limit"),
                                                .by_class = true});
  return counted({found.images, found.classes, found.indices}, found.count);
}

Outputs combined_suppression(const Inputs& in, const Attributes& attributes) {
  const Detections found = non_max_suppression(in[0], in[1],
                                               {.iou_threshold = attributes.real("iou"),
                                                .score_threshold = attributes.real("score"),
                                                .max_detections = attributes.integer("limit")});
  return counted({found.boxes, found.scores, found.classes}, found.count);
}

Outputs proposals(const Inputs& in, const Attributes& attributes) {
  const Proposals found = generate_proposals(in[0], in[1], in[2],
                                             {.image = attributes.dims("image"),
                                              .spatial_scale = 1 / attributes.real("stride"),
                                              .convention = BoxConvention::TORCHVISION});
  return counted({found.rois, found.scores}, found.count);
}

Outputs priors(const Inputs& in, const Attributes& attributes) {
  return {prior_boxes(in[0], {.image = attributes.dims("image"),
                              .min_sizes = {attributes.real("min_size")},
                              .max_sizes = {attributes.real("max_size")},
                              .aspect_ratios = attributes.reals("ratios"),
                              .format = BoxFormat::CORNERS})};
}

Outputs ssd(const Inputs& in, const Attributes& attributes) {
  const Detections found = ssd_postprocess(in[0], in[1], in[2],
                                           {.max_detections = attributes.integer("limit"),
                                            .score_threshold = attributes.real("score"),
                                            .iou_threshold = attributes.real("iou"),
                                            .regular = attributes.flag("regular"),
                                            .max_per_class = attributes.integer("per_class")});
  return counted({found.boxes, found.classes, found.scores}, found.count);
}

}  // namespace

Builders builders() {
  return {{"transform", transform},
          {"top", top},
          {"suppression", suppression},
          {"suppression_by_class", suppression_by_class},
          {"combined_suppression", combined_suppression},
          {"proposals", proposals},
          {"priors", priors},
          {"ssd", ssd}};
}

}  // namespace weft::peers
