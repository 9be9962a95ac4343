#include <weft/operators/generate_proposals.hpp>
#include <weft/operators/non_max_suppression.hpp>
#include <weft/operators/prior_boxes.hpp>
#include <weft/operators/ssd_postprocess.hpp>
#include <weft/operators/top_k.hpp>

#include "benchmarks/support/case.hpp"
#include "tests/detection/scenes.hpp"

namespace weft::bench {
namespace {

using enum DataType;
using test::crowded_boxes;
using test::reals_between;
using Tensors = std::vector<Tensor>;

Case transform(const std::string& name, const TensorInfo& boxes, const TensorInfo& deltas) {
  return {name, BoxTransform{.image = {800, 800}},
          [=](Random& random) {
            return Tensors{crowded_boxes(random, boxes, 100, 800),
                           reals_between(random, deltas, -1, 1)};
          },
          Bound::COPY};
}

Case top(const std::string& name, const Shape& shape, const TopK& top_k) {
  return {"top_k/" + name, top_k, [=](Random& random) { return Tensors{random.floats(shape)}; },
          Bound::READ};
}

Case suppression(const std::string& name, std::int64_t rows, std::int64_t classes,
                 const NonMaxSuppression& op, std::int64_t crowd = 20) {
  return {"non_max_suppression/" + name, op,
          [=](Random& random) {
            return Tensors{crowded_boxes(random, {F32, {rows, 4}}, rows / crowd, 800),
                           random.floats({rows, classes})};
          },
          Bound::READ};
}

Case proposals(const std::string& name, const Shape& map, std::int64_t stride) {
  const GenerateProposals op = {.image = {map[2] * stride, map[3] * stride},
                                .spatial_scale = 1.0F / stride};
  return {"generate_proposals/" + name, op,
          [=](Random& random) {
            return Tensors{random.floats(map),
                           random.tensor({F32, {1, 4 * map[1], map[2], map[3]}}, -0.2, 0.2),
                           crowded_boxes(random, {F32, {map[1], 4}}, 100, 800)};
          },
          Bound::READ};
}

Case ssd(const std::string& name, std::int64_t anchors, const SsdPostprocess& op) {
  return {"ssd_postprocess/" + name, op,
          [=](Random& random) {
            return Tensors{random.floats({1, anchors, 4}), random.floats({1, anchors, 91}),
                           random.tensor({F32, {anchors, 4}}, 0.1, 0.9)};
          },
          Bound::READ};
}

}  // namespace

std::vector<Case> cases() {
  return {
      transform("baseline/box_transform/1000x91", {F32, {1000, 4}}, {F32, {1000, 364}}),
      transform("box_transform/1000x91_f16", {F16, {1000, 4}}, {F16, {1000, 364}}),
      transform("box_transform/1000x91_quantised", {U16, {1000, 4}, {0.125F, 0}},
                {U8, {1000, 364}, {1.0F / 128, 128}}),
      transform("box_transform/257x1", {F32, {257, 4}}, {F32, {257, 4}}),
      transform("box_transform/4999x3", {F32, {4999, 4}}, {F32, {4999, 12}}),
      transform("box_transform/201600x1", {F32, {201600, 4}}, {F32, {201600, 4}}),
      top("5_of_1000", {1, 1000}, {.k = 5}),
      top("5_of_64x1000", {64, 1000}, {.k = 5}),
      top("50_of_50257", {1, 50257}, {.k = 50}),
      top("1000_of_201600", {1, 201600}, {.k = 1000}),
      top("all_of_20011", {1, 20011}, {.k = 20011}),
      top("1_of_512x211", {512, 211}, {.k = 1}),
      top("2_of_512x211", {512, 211}, {.k = 2}),
      top("2_of_4096x8", {4096, 8}, {.k = 2}),
      top("3_of_21_channels", {1, 21, 65, 65}, {.k = 3, .axis = 1}),
      suppression("200", 200, 1, {}),
      suppression("1000_around_2_objects", 1000, 1, {}, 500),
      suppression("5003", 5003, 1, {}),
      suppression("100_of_1000x91", 1000, 91, {.score_threshold = 0.05F, .max_detections = 100}),
      suppression("by_class_1000x80", 1000, 80, {.score_threshold = 0.8F, .by_class = true}),
      proposals("15x38x50", {1, 15, 38, 50}, 16),
      proposals("3x200x336", {1, 3, 200, 336}, 4),
      ssd("fast_1917x91", 1917, {}),
      ssd("regular_1917x91", 1917, {.score_threshold = 0.3F, .regular = true}),
      {"prior_boxes/38x38x6",
       PriorBoxes{
           .image = {300, 300}, .min_sizes = {30}, .max_sizes = {60}, .aspect_ratios = {2, 3}},
       [](Random& random) { return Tensors{random.floats({1, 1, 38, 38})}; }, Bound::COPY},
  };
}

}  // namespace weft::bench
