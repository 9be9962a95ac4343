#include <nlohmann/json.hpp>

#include <bit>
#include <cmath>
#include <sstream>

#include "tests/graph/graph_test.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

using nlohmann::json;

std::string line_for(const Tensor& tensor, const std::string& name = "a") {
  std::ostringstream stream;
  json_lines(stream)({7, name, 0, tensor});
  return stream.str();
}

TEST(Debug, PassesThroughAndReportsOnEveryTarget) {
  std::vector<TargetHint> targets = fast_targets();
  targets.push_back(TargetHint::REFERENCE);
  for (const TargetHint target : targets) {
    std::ostringstream stream;
    Graph graph;
    const Value a = relu(graph.input("x", {2, 2})).named("a");
    graph.output("y", relu(debug(a, json_lines(stream)).named("probe")));
    debug(a, json_lines(stream), {.layer_name = "unused", .slot = 3});

    Session session = session_for(graph, target);
    const Tensor x({2, 2}, std::vector{1.0F, 2.5F, -3.0F, 4.0F});
    EXPECT_EQ(to_reals(result_of(session, x)), (Reals{1, 2.5, 0, 4}));
    EXPECT_EQ(session.plan().step_of("probe").target, target);
    EXPECT_EQ(stream.str(),
              R"({"layerGuid": 1, "layerName": "a", "outputSlot": 0, "shape": [2, 2], )"
              R"("min": 0, "max": 4, "data": [[1, 2.5], [0, 4]]})"
              "\n"
              R"({"layerGuid": 1, "layerName": "unused", "outputSlot": 3, "shape": [2, 2], )"
              R"("min": 0, "max": 4, "data": [[1, 2.5], [0, 4]]})"
              "\n");
  }
}

TEST(Debug, AnyNameAndAnyValueGiveOneValidLine) {
  const std::string name = "a\"b\\c\n\t\x01 ünï {}";
  const std::string line =
      line_for(tensor_of({DataType::F16, {3}}, {NAN, INFINITY, -INFINITY}), name);
  EXPECT_EQ(std::ranges::count(line, '\n'), 1);
  const json parsed = json::parse(line);
  EXPECT_EQ(parsed["layerName"], name);
  EXPECT_EQ(parsed["data"], json::array({"NaN", "Infinity", "-Infinity"}));
  EXPECT_EQ(parsed["min"], "NaN");

  EXPECT_EQ(json::parse(line_for(tensor_of({}, {1}), "\xff"))["layerName"], "\uFFFD");
  EXPECT_EQ(json::parse(line_for(Tensor({DataType::F32, {2, 0}})))["data"].dump(), "[[],[]]");
  EXPECT_EQ(json::parse(line_for(Tensor({}, std::vector{INT64_MAX})))["max"], INT64_MAX);
  EXPECT_EQ(json::parse(line_for(tensor_of({DataType::U8, {}, {0.5F, 10}}, {1})))["data"], 12);
}

TEST(Debug, FloatsRoundTrip) {
  const Tensor tensor = Random().bits({DataType::F32, {2000}});
  tensor.elements<float>()[0] = -0.0F;
  const json data = json::parse(line_for(tensor))["data"];
  for (std::size_t i = 0; i < data.size(); ++i) {
    const float value = tensor.elements<float>()[i];
    if (!std::isfinite(value)) continue;
    EXPECT_EQ(std::bit_cast<int>(data[i].get<float>()), std::bit_cast<int>(value)) << data[i];
  }
}

TEST(Debug, ATapSeesEveryNodeAndFilesStayInTheirFolder) {
  const ScratchFolder folder;
  Graph graph;
  graph.output("y", abs((-graph.input("x", {2})).named("../escape")).named("last"));
  const Tensor x({2}, std::vector{1.0F, -2.0F});
  for (const TargetHint target : fast_targets()) {
    const std::string directory = folder / to_string(target);
    Session session = session_for(graph, target, {.strict = true, .tap = npy_files(directory)});
    result_of(session, x);
    EXPECT_EQ(to_reals(load_npy(directory + "/1_.._escape_0.npy")), (Reals{-1, 2}));
    EXPECT_EQ(to_reals(load_npy(directory + "/2_last_0.npy")), (Reals{1, 2}));
  }
}

TEST(Debug, StopsAtTheFirstNonFiniteValueAndRunsOn) {
  Graph graph;
  graph.output("y", relu(sqrt(relu(graph.input("x", {2})) - 1.0F).named("root")));
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target, {.strict = true, .stop_at_non_finite = true});
    EXPECT_TRUE(fails_with([&] { result_of(session, Tensor({2}, std::vector{5.0F, 0.0F})); },
                           {"\"root\"", "nan at [1]"}));
    const Tensor y = result_of(session, Tensor({2}, std::vector{5.0F, 1.0F}));
    EXPECT_LE(relative_error(y, Tensor({2}, std::vector{2.0F, 0.0F})), 1e-6);
  }
}

TEST(Trace, IsValidJsonUnderTheUsersNames) {
  Graph graph;
  graph.output("y", relu(graph.input("x", {2})).named("my \"node\""));
  const Profile profile =
      session_for(graph, TargetHint::CPU).profile({{"x", std::vector<float>(2)}});
  const json event = json::parse(to_trace(profile))["traceEvents"].back();
  EXPECT_EQ(event["ph"], "X");
  EXPECT_EQ(event["name"], "my \"node\"");
  EXPECT_GE(event["dur"], 0);
}

}  // namespace
}  // namespace weft::test
