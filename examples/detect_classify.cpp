// Finds the objects in a photo with one imported model, and names each with another. Both are parts
// of one graph, so the boxes and the crops never leave it.
#include <cstdio>

#include "graph/command/images/image_file.hpp"
#include "graph/command/images/model_input.hpp"
#include "support/driver.hpp"

namespace {

using namespace weft;

constexpr std::int64_t kMostObjects = 8;
constexpr float kLeastScore = 0.5F;

images::Frame frame_of(const ImportedModel& model) {
  const Port& input = model.inputs().at(0);
  const images::Frame frame = images::frame_of(input, model.is_channels_last());
  if (frame.size[0] == images::kOpen || frame.size[1] == images::kOpen)
    throw Error("input \"" + input.name + "\" has an open height or width; expected a fixed size");
  return frame;
}

CropResize crops_for(const ImportedModel& model) {
  return {.size = frame_of(model).size, .sampling = CropSampling::HALF_PIXEL};
}

// The crops are from 0 to 1. A file does not say how it was trained, so its format decides.
std::vector<Value> call(const ImportedModel& model, const Value& crops) {
  const Value x = images::as_numbers(
      255 * crops, model.inputs().at(0),
      images::named_normalization(model.is_channels_last() ? "signed" : "imagenet"));
  return model({frame_of(model).channels_last ? transpose(x, {0, 2, 3, 1}) : x});
}

struct Objects {
  Value boxes;  // [K, 4], the best first, each (y0, x0, y1, x1) as fractions of the photo.
  Value scores;
  Value count;
};

// TFLite's detectors give boxes, classes, scores and a count; or scores, boxes, count and classes.
Objects detect(const ImportedModel& detector, const Value& photo) {
  const std::vector<Value> found = call(detector, crop_resize(photo, crops_for(detector)));
  if (found.size() != 4) throw Error("the detector must end in TFLite's detection post-process");
  const bool boxes_first = found[0].shape().rank() == 3;
  const auto best = [](const Value& x) { return slice(unstack(x)[0], {.stop = {kMostObjects}}); };
  const Value scores = best(found[boxes_first ? 2 : 0]);
  return {best(found[boxes_first ? 0 : 1]), scores,
          reduce_sum(cast(greater(scores, kLeastScore), DataType::I32))};
}

// The file may be for one image; here it takes all crops as a batch.
Value classify(const ImportedModel& classifier, const Value& photo, const Objects& objects) {
  const Value crops = crop_resize(photo, objects.boxes, {}, crops_for(classifier), objects.count);
  return argmax(flatten(call(classifier, crops).at(0)), {1}, {.index_type = DataType::I32});
}

void print_objects(const Session& session, const Shape& photo) {
  const auto boxes = session.output("boxes").elements<const float>();
  const auto scores = session.output("scores").elements<const float>();
  const auto classes = session.output("classes").elements<const std::int32_t>();
  const auto height = static_cast<float>(photo[2]);
  const auto width = static_cast<float>(photo[3]);
  std::printf("class  score     x0     y0     x1     y1\n");
  for (std::size_t row = 0; row < scores.size(); ++row) {
    const std::span<const float> box = boxes.subspan(4 * row, 4);
    std::printf("%5d %6.2f %6.0f %6.0f %6.0f %6.0f\n", classes[row], scores[row], box[1] * width,
                box[0] * height, box[3] * width, box[2] * height);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    if (arguments.size() != 3)
      throw Error("usage: detect_classify PHOTO DETECTOR.tflite CLASSIFIER");
    const Tensor pixels = images::read_image(arguments[0]);

    Graph graph;
    const Value photo = graph.input_like("photo", pixels.info);
    const Objects objects = detect(load_model(arguments[1]), photo);
    graph.output("boxes", objects.boxes, objects.count);
    graph.output("scores", objects.scores, objects.count);
    graph.output("classes", classify(load_model(arguments[2]), photo, objects), objects.count);

    Session session{compile(graph)};
    session.run({{"photo", pixels}});
    print_objects(session, pixels.info.shape);
  });
}
