// Non-maximum suppression, and the two operators that end in it.
#include <weft/operators/generate_proposals.hpp>
#include <weft/operators/non_max_suppression.hpp>
#include <weft/operators/ssd_postprocess.hpp>

#include "tests/detection/scenes.hpp"
#include "tests/support/kernel_test.hpp"
#include "tests/support/reals.hpp"

namespace weft::test {
namespace {

using enum DataType;

enum Output : std::uint8_t { BOXES, SCORES, COUNT, CLASSES, INDICES, IMAGES };

class SuppressionTest : public KernelTest {
 protected:
  Reals kept(const NonMaxSuppression& suppression, const Reals& boxes, const Reals& scores) const {
    const std::int64_t rows = std::ssize(scores);
    return to_reals(
        run(suppression, {floats_of({rows, 4}, boxes), floats_of({rows}, scores)})[INDICES]);
  }

  std::int64_t any_limit() {
    return random.pick<std::int64_t>({kUnlimited, kUnlimited, 3, 20, 150});
  }

  NonMaxSuppression any_suppression() {
    return {
        .iou_threshold = random.pick({0.0F, 0.3F, 0.5F, 0.7F, 1.0F}),
        .score_threshold = random.pick({-INFINITY, -0.25F, 0.0F, 0.6F}),
        .max_candidates = any_limit(),
        .min_size = random.pick({0.0F, 0.0F, 20.0F}),
        .convention = random.pick({BoxConvention::TORCHVISION, BoxConvention::DETECTRON}),
        .format = random.pick({BoxFormat::CORNERS, BoxFormat::CORNERS, BoxFormat::CENTER_SIZE})};
  }

  Tensor any_layout(const Tensor& tensor) { return laid_out(tensor, random.layout(tensor.info)); }
  Tensor any_boxes(const Shape& shape) {
    return any_layout(crowded_boxes(random, box_info(random, shape), 12));
  }
  Tensor any_predictions(const Shape& shape) {
    return any_layout(reals_between(random, prediction_info(random, shape), -1, 1));
  }
};
WEFT_ON_EVERY_TARGET(SuppressionTest);

TEST_P(SuppressionTest, GivesRowsThenPadding) {
  const auto found =
      run(NonMaxSuppression{}, {floats_of({3, 4}, {0, 0, 10, 10, 1, 0, 11, 10, 20, 0, 30, 10}),
                                floats_of({3}, {0.25, 0.5, 0.75})});
  EXPECT_EQ(to_reals(found[BOXES]), (Reals{20, 0, 30, 10, 1, 0, 11, 10, 0, 0, 0, 0}));
  EXPECT_EQ(to_reals(found[SCORES]), (Reals{0.75, 0.5, 0}));
  EXPECT_EQ(to_reals(found[COUNT]), (Reals{2}));
  EXPECT_EQ(to_reals(found[CLASSES]), (Reals{0, 0, -1}));
  EXPECT_EQ(to_reals(found[INDICES]), (Reals{2, 1, -1}));
  EXPECT_EQ(to_reals(found[IMAGES]), (Reals{0, 0, -1}));
}

TEST_P(SuppressionTest, ASuppressedBoxSuppressesNothing) {
  EXPECT_EQ(kept({}, {0, 0, 10, 1, 3, 0, 13, 1, 6, 0, 16, 1}, {3, 2, 1}), (Reals{0, 2, -1}));
}

TEST_P(SuppressionTest, BothThresholdsAreStrict) {
  EXPECT_EQ(kept({.score_threshold = 1}, {0, 0, 1, 1, 5, 5, 6, 6}, {1, 2}), (Reals{1, -1}));
  for (int shared = 1; shared < 23; ++shared) {
    const Reals boxes = {0, 0, 23, 1, 0, 0, static_cast<double>(shared), 1};
    const float ratio = static_cast<float>(shared) / 23;
    EXPECT_EQ(kept({.iou_threshold = ratio}, boxes, {2, 1}), (Reals{0, 1}));
    EXPECT_EQ(kept({.iou_threshold = std::nextafter(ratio, 0.0F)}, boxes, {2, 1}), (Reals{0, -1}));
  }
}

TEST_P(SuppressionTest, OddBoxesAndScoresHaveDocumentedEffects) {
  const auto after_unit_box = [&](double x1, double x2, double score) {
    return kept({.iou_threshold = 0}, {0, 0, 1, 1, x1, 0, x2, 1}, {5, score});
  };
  EXPECT_EQ(after_unit_box(1, 0, 1), (Reals{0, -1}));
  EXPECT_EQ(after_unit_box(7, 8, NAN), (Reals{0, -1}));
  for (const double score : {1, 9}) {
    const Reals both = score < 5 ? Reals{0, 1} : Reals{1, 0};
    EXPECT_EQ(after_unit_box(NAN, 1, score), both);
    EXPECT_EQ(after_unit_box(0, NAN, score), both);
    EXPECT_EQ(after_unit_box(0, INFINITY, score), both);
    EXPECT_EQ(after_unit_box(0.5, 0.5, score), both);
  }
}

TEST_P(SuppressionTest, OrdersByScoreOrByClass) {
  const std::vector<Tensor> inputs = {floats_of({2, 4}, {0, 0, 1, 1, 5, 5, 6, 6}),
                                      floats_of({2, 2}, {1, 4, 2, 2})};
  EXPECT_EQ(to_reals(run(NonMaxSuppression{}, inputs)[CLASSES]), (Reals{1, 0, 1, 0}));
  EXPECT_EQ(to_reals(run(NonMaxSuppression{.by_class = true}, inputs)[SCORES]),
            (Reals{2, 1, 4, 2}));
}

TEST_P(SuppressionTest, MatchesTheReferenceWithAClassAxis) {
  for (int trial = 0; trial < 80; ++trial) {
    const std::int64_t images = random.pick({0, 1, 1, 1, 2, 3});
    const std::int64_t rows = random.pick({0, 1, 5, 37, 131, 277});
    const std::int64_t classes = random.pick({0, 1, 1, 2, 5, rows > 10 ? 3 : 139});
    NonMaxSuppression suppression = any_suppression();
    suppression.by_class = random.coin();
    if (!suppression.by_class) suppression.max_detections = trial % 16 == 0 ? 0 : any_limit();
    suppression.max_per_class = any_limit();
    suppression.first_class = std::min(random.integer(0, 1), classes);
    suppression.has_count = random.coin();
    std::vector<Tensor> inputs = {any_boxes({images, rows, random.coin() ? 4 : 4 * classes}),
                                  any_predictions({images, rows, classes})};
    if (suppression.has_count) inputs.push_back(random.tensor({I32, {images}}, -9, 1.5 * rows));
    expect_matches_reference(suppression, inputs, kExact);
  }
}

TEST_P(SuppressionTest, MatchesTheReferenceWithLabels) {
  for (int trial = 0; trial < 20; ++trial) {
    const std::int64_t rows = random.pick({0, 3, 67, 401});
    NonMaxSuppression suppression = any_suppression();
    suppression.max_detections = any_limit();
    suppression.has_labels = true;
    suppression.class_agnostic = trial % 4 == 0;
    const double labels = random.pick({2, 300});
    expect_matches_reference(suppression,
                             {any_boxes({2, rows, 4}), any_predictions({2, rows, 1}),
                              random.tensor({I32, {2, rows}}, -labels, labels)},
                             kExact);
  }
}

TEST_P(SuppressionTest, LooksFarDownTheRankingWhenFewSurvive) {
  expect_matches_reference(NonMaxSuppression{.iou_threshold = 0.2F, .max_detections = 30},
                           {crowded_boxes(random, {F32, {9001, 4}}, 5), random.floats({9001})},
                           kExact);
}

TEST_P(SuppressionTest, MatchesTheReferenceOnManyBoxesThatLieFarApart) {
  constexpr std::int64_t kBoxes = 1200;
  Reals corners = to_reals(crowded_boxes(random, {F32, {kBoxes, 4}}, 3));
  for (std::size_t i = 0; i < corners.size(); ++i) {
    corners[i] += 130 * static_cast<double>(i / 4 % 40) - 2000;
  }
  for (const float threshold : {0.0F, 0.5F}) {
    expect_matches_reference(NonMaxSuppression{.iou_threshold = threshold},
                             {floats_of({kBoxes, 4}, corners), random.floats({kBoxes})}, kExact);
  }
}

TEST_P(SuppressionTest, ProposalsKeepDisjointBoxesAndNegativeScores) {
  const GenerateProposals proposals = {.image = {64, 64}, .spatial_scale = 1.0F / 32};
  const auto found =
      run(proposals, {floats_of({1, 1, 1, 2}, {0.5, -0.5}), Tensor(TensorInfo{F32, {1, 4, 1, 2}}),
                      floats_of({1, 4}, {0, 0, 15, 15})});
  EXPECT_EQ(to_reals(found[BOXES]), (Reals{0, 0, 0, 15, 15, 0, 32, 0, 47, 15}));
  EXPECT_EQ(to_reals(found[SCORES]), (Reals{0.5, -0.5}));
  EXPECT_EQ(to_reals(found[COUNT]), (Reals{2}));
}

TEST_P(SuppressionTest, ProposalsTakeTheBestBeforeDroppingSmallBoxes) {
  const auto scores_with = [&](std::int64_t before, std::int64_t after) {
    const GenerateProposals proposals = {
        .image = {99, 99}, .pre_nms_top_n = before, .post_nms_top_n = after};
    return to_reals(
        run(proposals, {floats_of({1, 3, 1, 1}, {3, 2, 1}), Tensor(TensorInfo{F32, {1, 12, 1, 1}}),
                        floats_of({3, 4}, {0, 0, 14, 50, 20, 0, 40, 50, 50, 0, 70, 50})})[SCORES]);
  };
  EXPECT_EQ(scores_with(3, 3), (Reals{2, 1, 0}));
  EXPECT_EQ(scores_with(2, 3), (Reals{2, 0}));
  EXPECT_EQ(scores_with(3, 1), (Reals{2}));
}

TEST_P(SuppressionTest, ProposalsMatchTheReference) {
  for (int trial = 0; trial < 24; ++trial) {
    const Shape map = {random.pick({0, 1, 1, 2}), random.pick({0, 1, 3, 5, 9}),
                       random.integer(1, 7), random.integer(0, 11)};
    const GenerateProposals proposals = {
        .image = {220, 251},
        .spatial_scale = random.pick({1.0F / 16, 0.3F}),
        .pre_nms_top_n = any_limit(),
        .post_nms_top_n = any_limit(),
        .image_scale = random.pick({1.0F, 1.6F}),
        .convention = random.pick({BoxConvention::TORCHVISION, BoxConvention::DETECTRON})};
    expect_matches_reference(
        proposals,
        {any_predictions(map), any_predictions({map[0], 4 * map[1], map[2], map[3]}),
         any_boxes({map[1], 4})},
        kExact);
  }
}

TEST_P(SuppressionTest, SsdFormsDifferOnTwoClassesInOnePlace) {
  const std::vector<Tensor> inputs = {floats_of({1, 2, 4}, {0, 0, 0, 0, 1.25, 0, 0, 0}),
                                      floats_of({1, 2, 3}, {1, 0.75, 0.25, 1, 0, 0.5}),
                                      floats_of({2, 4}, {2, 2, 2, 2, 2, 2, 2, 2})};
  const auto fast =
      run(SsdPostprocess{.score_threshold = 0.5F, .classes_per_detection = 2}, inputs);
  EXPECT_EQ(to_reals(fast[CLASSES]), (Reals{0, 1, -1, -1}));
  EXPECT_EQ(to_reals(fast[SCORES]), (Reals{0.75, 0.25, 0, 0}));
  const auto regular =
      run(SsdPostprocess{.max_detections = 2, .score_threshold = 0.5F, .regular = true}, inputs);
  EXPECT_EQ(to_reals(regular[CLASSES]), (Reals{0, 1}));
  EXPECT_EQ(to_reals(regular[BOXES]), (Reals{1, 1, 3, 3, 1.25, 1, 3.25, 3}));
}

TEST_P(SuppressionTest, SsdMatchesTheReference) {
  for (int trial = 0; trial < 30; ++trial) {
    const Shape scores = {random.integer(1, 2), random.pick({0, 1, 29, 211}),
                          random.pick({2, 3, 21})};
    const SsdPostprocess ssd = {.max_detections = random.pick({0, 10, 10, 100}),
                                .score_threshold = random.pick({0.0F, 0.5F}),
                                .regular = random.coin(),
                                .max_per_class = any_limit(),
                                .classes_per_detection = random.pick({1, 1, 3}),
                                .has_background = random.coin()};
    expect_matches_reference(ssd,
                             {any_predictions({scores[0], scores[1], 4}), any_predictions(scores),
                              any_boxes({scores[1], 4})},
                             kExact);
  }
}

template <class Op>
std::function<void()> inferring(const Op& op, const std::vector<Shape>& shapes) {
  std::vector<Operand> inputs;
  inputs.reserve(shapes.size());
  for (const Shape& shape : shapes) inputs.emplace_back(TensorInfo(F32, shape));
  return [=] { infer(op, inputs); };
}

TEST(SuppressionErrors, NameWhatIsWrong) {
  const auto with = [](const NonMaxSuppression& op) { return inferring(op, {{5, 4}, {5}}); };
  EXPECT_TRUE(fails_with(with({.iou_threshold = 1.5F}), {"iou_threshold is 1.5", "0 to 1"}));
  EXPECT_TRUE(fails_with(with({.score_threshold = NAN}), {"score_threshold is nan"}));
  EXPECT_TRUE(fails_with(with({.max_per_class = -1}), {"max_per_class is -1"}));
  EXPECT_TRUE(fails_with(with({.max_detections = 3, .by_class = true}), {"is 3", "by_class"}));
  EXPECT_TRUE(fails_with(with({.first_class = 2}), {"first_class is 2", "0 to 1"}));
  EXPECT_TRUE(fails_with(inferring(NonMaxSuppression{}, {{5, 8}, {5, 3}}),
                         {"[5, 8]", "[5, 4] or [5, 12]"}));
  EXPECT_TRUE(fails_with(inferring(NonMaxSuppression{.has_count = true}, {{5, 4}, {5}, {}}),
                         {"count has type f32", "i32"}));
  EXPECT_TRUE(fails_with(
      inferring(GenerateProposals{.image = {9, 9}}, {{1, 3, 2, 2}, {1, 4, 2, 2}, {3, 4}}),
      {"deltas has shape [1, 4, 2, 2]", "[1, 12, 2, 2]"}));
  EXPECT_TRUE(fails_with(inferring(SsdPostprocess{}, {{1, 5, 4}, {1, 5, 1}, {5, 4}}),
                         {"[1, 5, 1]", "background"}));
}

}  // namespace
}  // namespace weft::test
