// Suppression. Outputs have their full capacity, filled up with zeros, and one holds the count.

// Keeps FlexBuffers to its headers; the locale matters only to numbers that are written as text.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <cmath>

#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

// `x` with zeros after its first axis, up to `rows`.
Value filled_up(const Value& x, std::int64_t rows) {
  if (x.shape()[0] == rows) return x;
  Pad zeros{Dims::filled(x.shape().rank(), 0), Dims::filled(x.shape().rank(), 0)};
  zeros.after[0] = rows - x.shape()[0];
  return pad(x, zeros);
}

// Inputs: boxes, scores, the most to keep, the two thresholds, and in V5 the sigma of a soft form.
// An overlap that equals the threshold suppresses too.
Values suppress(Op op) {
  const bool gives_scores = op.inputs.size() > 5;
  if (gives_scores && op.real(5) != 0) throw Unsupported("soft suppression is not supported");
  const std::int64_t most = op.integer(2);
  const auto overlap = static_cast<float>(op.real(3));
  const Detections kept = non_max_suppression(
      op.input(0), op.input(1),
      {.iou_threshold = std::nextafter(overlap, 0.0F),
       .score_threshold = static_cast<float>(op.real(4)),
       .max_detections = overlap == 0 ? std::min<std::int64_t>(most, 1) : most});
  const Value indices = filled_up(maximum(kept.indices, 0), most);
  if (!gives_scores) return {indices, kept.count};
  return {indices, filled_up(kept.scores, most), kept.count};
}

// A custom operator's FlexBuffers map of numbers. Each is to be taken once.
class CustomOptions {
 public:
  explicit CustomOptions(std::string_view bytes) {
    // The copy is aligned.
    const std::vector<std::uint8_t> copy(bytes.begin(), bytes.end());
    require(flexbuffers::VerifyBuffer(copy.data(), copy.size()), "its options are damaged");
    const flexbuffers::Map map = flexbuffers::GetRoot(copy).AsMap();
    for (std::size_t i = 0; i < std::min(map.size(), map.Keys().size()); ++i) {
      const std::string key = map.Keys()[i].AsKey();
      // The others are the converter's notes to itself.
      if (!key.starts_with('_')) numbers_[key] = map.Values()[i].AsDouble();
    }
  }

  float real(const std::string& key, std::optional<double> otherwise = {}) {
    const auto found = numbers_.extract(key);
    require(found || otherwise, "option \"{}\" is missing", key);
    return static_cast<float>(found ? found.mapped() : otherwise.value_or(0));
  }
  std::int64_t count(const std::string& key, std::optional<double> otherwise = {}) {
    const float value = real(key, otherwise);
    require(value >= 1 && value <= 0x1p24, "option \"{}\" is {}; expected 1 to 2^24", key, value);
    return static_cast<std::int64_t>(value);
  }
  void require_all_taken() const {
    if (numbers_.empty()) return;
    throw Unsupported(message("option \"{}\" is not understood", numbers_.begin()->first));
  }

 private:
  std::map<std::string, double> numbers_;
};

SsdPostprocess postprocess_options(Op op) {
  CustomOptions given(op.custom_options);
  const std::int64_t classes = given.count("num_classes");
  const SsdPostprocess options{.max_detections = given.count("max_detections"),
                               .score_threshold = given.real("nms_score_threshold"),
                               .iou_threshold = given.real("nms_iou_threshold"),
                               .regular = given.real("use_regular_nms", 0) != 0,
                               .max_per_class = given.count("detections_per_class", 100),
                               .classes_per_detection = given.count("max_classes_per_detection"),
                               .has_background = op.input(1).shape()[-1] > classes,
                               .weights = {given.real("y_scale"), given.real("x_scale"),
                                           given.real("h_scale"), given.real("w_scale")}};
  given.require_all_taken();
  require(op.input(1).shape()[-1] == classes + options.has_background,
          "the scores are {}; expected {} classes and at most one background", op.input(1).shape(),
          classes);
  require(options.classes_per_detection <= classes,
          "max_classes_per_detection is {}; expected at most {}", options.classes_per_detection,
          classes);
  return options;
}

// Gives the boxes, classes, scores and number of boxes of one image, all in float32.
Values postprocess(Op op) {
  require_rank(op.input(1).info(), "the scores", 3, 3);
  require(op.input(1).shape()[0] == 1, "the scores are {}; expected one image",
          op.input(1).shape());
  const SsdPostprocess options = postprocess_options(op);
  // Key points may follow a box's four deltas.
  const Value deltas = slice(op.input(0), {.stop = {4}, .axes = {2}});
  const Detections kept = ssd_postprocess(deltas, op.input(1), op.input(2), options);
  const auto output = [&](const Value& x) {
    return stack({filled_up(x, options.max_detections * options.classes_per_detection)});
  };
  const auto rows_per_box = static_cast<float>(options.regular ? 1 : options.classes_per_detection);
  return {output(kept.boxes), output(relu(cast(kept.classes, DataType::F32))), output(kept.scores),
          stack({cast(kept.count, DataType::F32) / rows_per_box})};
}

}  // namespace

Translators detection_translators() {
  return {
      {"NON_MAX_SUPPRESSION_V4", Translator{suppress}.reading({2, 3, 4})},
      {"NON_MAX_SUPPRESSION_V5", Translator{suppress}.reading({2, 3, 4, 5})},
      {"TFLite_Detection_PostProcess", {postprocess}},
  };
}

}  // namespace weft::tflite
