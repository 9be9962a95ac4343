// Names from a model stay text in all that Weft writes.
#include <nlohmann/json.hpp>

#include <sstream>

#include <weft/quantize.hpp>

#include "compute/printable.hpp"
#include "tests/faults/hostile_names.hpp"
#include "tests/faults/networks.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

using nlohmann::json;

// UTF-8, by the JSON library's judgement, without controls but the ends of `lines` lines.
void expect_plain(const std::string& text, std::ptrdiff_t lines) {
  EXPECT_NO_THROW(json(text).dump());
  EXPECT_EQ(std::ranges::count(text, '\n'), lines);
  EXPECT_EQ(std::ranges::count_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }),
            lines);
  EXPECT_EQ(text.find("\xc2\x9b"), std::string::npos);
  EXPECT_EQ(text.find("\xe2\x80\xa8"), std::string::npos);
}

// What Graphviz reads as its own language: all but the insides of strings.
std::string outside_strings(const std::string& dot) {
  std::string outside;
  for (std::size_t at = 0; at < dot.size(); ++at) {
    outside += dot[at];
    if (dot[at] != '"') continue;
    const std::size_t start = at;
    while (dot.at(++at) != '"') at += dot[at] == '\\' ? 1 : 0;
    EXPECT_LT(at - start, 16'000U);
  }
  return outside;
}

struct Writings {
  explicit Writings(const std::string& name) {
    std::ostringstream lines;
    const Graph graph = all_called(name);
    Session session{compile(graph, on_cpu(1), {.tap = json_lines(lines)})};
    const Profile profile = session.profile({{name, x}});
    debug = lines.str();
    table = to_string(session.plan()) + (std::ostringstream() << profile).str();
    dot = to_dot(session.plan());
    trace = to_trace(profile);
    const QuantizedGraph quantized{Graph(), {{.name = name, .type = name}}, {}};
    table += to_string(quantized);
    report = to_json(quantized);
  }

  Tensor x = Random().floats({1, 2});
  std::string table, dot, trace, debug, report;
};

TEST(Names, StayTextInTablesGraphvizAndJson) {
  const Writings plain("plain");
  Random random;
  for (int round = 0; round < 25; ++round) {
    const std::string name = hostile_name(random);
    SCOPED_TRACE(testing::PrintToString(name));
    const Writings hostile(name);
    for (const auto text : {&Writings::table, &Writings::dot, &Writings::trace, &Writings::debug,
                            &Writings::report}) {
      expect_plain(hostile.*text, std::ranges::count(plain.*text, '\n'));
    }
    EXPECT_EQ(outside_strings(hostile.dot), outside_strings(plain.dot));
    const json read = json::parse(json(name).dump(-1, ' ', false, json::error_handler_t::replace));
    EXPECT_EQ(json::parse(hostile.trace)["traceEvents"].back()["name"],
              "tap of " + read.get<std::string>());
    EXPECT_EQ(json::parse(hostile.debug.substr(0, hostile.debug.find('\n')))["layerName"], read);
    EXPECT_EQ(json::parse(hostile.report)["layers"][0]["name"], read);
  }
}

TEST(Names, GiveEachDumpAFileOfItsOwnInTheFolder) {
  Random random(2);
  for (int round = 0; round < 25; ++round) {
    const std::string name = hostile_name(random);
    const ScratchFolder folder;
    Session session{compile(all_called(name), on_cpu(1), {.tap = npy_files(folder / "a/dump")})};
    session.run({{name, random.floats({1, 2})}});
    int files = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "")) {
      if (entry.is_directory()) continue;
      ++files;
      EXPECT_EQ(entry.path().parent_path(), folder / "a/dump");
      expect_plain(entry.path().string(), 0);
    }
    EXPECT_EQ(files, 2) << testing::PrintToString(name);
  }
}

TEST(Names, StayTextInErrors) {
  const std::string name("a\x1b[2J\0\xff", 7);
  Session session{compile(all_called(name), on_cpu(1))};
  EXPECT_TRUE(fails_with([&] { session.run({}); }, {R"("a\x1b[2J\x00\xff" is not given)"}));
}

TEST(Printable, KeepsLettersOfAnyScriptAndEscapesTheRest) {
  EXPECT_EQ(printable("a \u00e9\u5c42\U0001f600\\"), "a \u00e9\u5c42\U0001f600\\");
  EXPECT_EQ(printable("\x1b[2J\xc2\x9b\xc0\xaf\xe5\xb1"), R"(\x1b[2J\xc2\x9b\xc0\xaf\xe5\xb1)");
  EXPECT_EQ(printable("a\n\tb", "\n"), "a\n\\x09b");
}

}  // namespace
}  // namespace weft::test
