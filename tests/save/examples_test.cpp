// Every example network survives saving and loading, on inputs as small as it takes.
#include "networks/alexnet.hpp"
#include "networks/googlenet.hpp"
#include "networks/lenet.hpp"
#include "networks/rcnn_head.hpp"
#include "networks/resnet.hpp"
#include "networks/resnext.hpp"
#include "networks/shufflenet.hpp"
#include "networks/squeezenet.hpp"
#include "networks/ssd.hpp"
#include "networks/upscaler.hpp"
#include "networks/vgg.hpp"
#include "networks/yolo.hpp"
#include "tests/save/round_trip.hpp"

namespace weft::test {
namespace {

using namespace examples;

void check(const std::function<Value(const Value&, Layers&)>& network,
           const Shape& shape = {1, 3, 64, 64}) {
  const Tensor x = seeded_tensor(shape, 0);
  Graph graph;
  Layers layers;
  graph.output("y", network(graph.input_like("x", x.info), layers));
  expect_identical(graph, reloaded(graph), {{"x", x}});
}

template <int kDepth>
Value resnet(const Value& x, Layers& layers) {
  return ResNet(kDepth, layers)(x);
}

TEST(SavedExamples, GoogLeNet) { check(googlenet); }
TEST(SavedExamples, LeNet) { check(lenet, {1, 1, 28, 28}); }
TEST(SavedExamples, MobileNetV1) { check(mobilenet_v1); }
TEST(SavedExamples, MobileNetV2) { check(mobilenet_v2); }
TEST(SavedExamples, ResNet18) { check(resnet<18>); }
TEST(SavedExamples, ShuffleNet) { check(shufflenet); }
TEST(SavedExamples, SqueezeNet) { check(squeezenet); }
TEST(SavedExamples, Ssd) { check(ssd); }
TEST(SavedExamples, TinyYolo) { check(tiny_yolo, {1, 3, 416, 416}); }

TEST(SavedExamples, RcnnHead) {
  check([](const Value& x, Layers& layers) { return rcnn::detect(x, layers).boxes; },
        {1, rcnn::kChannels, 8, 10});
}

TEST(SavedExamples, Upscaler) {
  check([](const Value& x, Layers& /*layers*/) {
    return upscale(x, lanczos_weights(2), PadMode::EDGE);
  });
}

// These write 90 to 550 MB each. Run them with --gtest_also_run_disabled_tests.
TEST(DISABLED_SavedExamples, AlexNet) { check(alexnet, {1, 3, 227, 227}); }
TEST(DISABLED_SavedExamples, ResNet50) { check(resnet<50>, {1, 3, 224, 224}); }
TEST(DISABLED_SavedExamples, ResNeXt50) { check(resnext50, {1, 3, 224, 224}); }
TEST(DISABLED_SavedExamples, Vgg16) { check(vgg16, {1, 3, 224, 224}); }

}  // namespace
}  // namespace weft::test
