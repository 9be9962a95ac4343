#include <sstream>

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

template <class T>
std::string text_of(const T& printable) {
  std::ostringstream stream;
  stream << printable;
  return stream.str();
}

Graph two_layers(const std::string& first_name = "stem") {
  Random random;
  Graph graph;
  const Value x =
      conv2d(graph.input("x", {1, 4, 9, 9}), random.floats({8, 4, 3, 3})).named(first_name);
  graph.output("y", Shift{}(relu(x).named("act")).named("head").on(TargetHint::CPU));
  return graph;
}

TEST(Inspection, TheTableShowsTargetsFusionsTransfersAndMemory) {
  for (const TargetHint target : fast_targets()) {
    const Plan plan = session_for(two_layers(), target).plan();
    const std::string table = text_of(plan);
    for (const std::string& phrase : std::vector<std::string>{
             "stem + act", "conv + relu", to_string(target), plan.step_of("stem").kernel,
             "f32[1, 8, 7, 7]", "host arena", target == TargetHint::OPENCL ? "transfer" : "copy"}) {
      EXPECT_NE(table.find(phrase), std::string::npos) << phrase << '\n' << table;
    }
  }
}

TEST(Inspection, NamesStayTextInTablesAndGraphviz) {
  const Plan plan = session_for(two_layers("a\"];\n\\N&lt;"), TargetHint::CPU).plan();
  EXPECT_NE(text_of(plan).find("a\"];\\x0a\\N&lt;"), std::string::npos);
  const std::string dot = to_dot(plan);
  EXPECT_NE(dot.find(R"(label="a\"];\\x0a\\N&amp;lt; + act\nconv + relu on cpu)"),
            std::string::npos)
      << dot;
  EXPECT_NE(dot.find("step0 -> step1;"), std::string::npos);
}

TEST(Inspection, AProfileTimesEveryStepAndStillComputes) {
  const Tensor x = Random().floats({1, 4, 9, 9});
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(two_layers(), target);
    const Profile profile = session.profile({{"x", x}});
    EXPECT_LE(
        relative_error(session.output("y"), result_on(TargetHint::REFERENCE, two_layers(), x)),
        1e-4);

    const auto stem =
        std::ranges::find(profile.entries, "stem + act",
                          [](const Profile::Entry& entry) { return entry.step.name(); });
    ASSERT_NE(stem, profile.entries.end());
    EXPECT_EQ(stem->step.target, target);
    EXPECT_GT(stem->duration_us, 0);
    EXPECT_TRUE(std::ranges::is_sorted(profile.entries, {}, &Profile::Entry::start_us));
    EXPECT_NE(text_of(profile).find("head"), std::string::npos);
  }
}

TEST(Inspection, TheFirstNodeToDifferIsNamed) {
  const Tensor x = Random().floats({1, 4, 9, 9});
  for (const TargetHint target : fast_targets()) {
    EXPECT_FALSE(first_difference(two_layers(), context_for(target), {{"x", x}}));

    Shift faulty;
    faulty.error_on_cpu = 0.5F;
    Graph graph;
    const Value before = relu(graph.input_like("x", x.info));
    graph.output("y", relu(faulty(before).named("culprit")).named("victim"));
    const std::optional<Difference> found =
        first_difference(graph, context_for(target), {{"x", x}});
    ASSERT_TRUE(found);
    EXPECT_EQ(found->node, "culprit");
    EXPECT_NEAR(found->error, 0.25, 0.01);
  }
}

}  // namespace
}  // namespace weft::test
