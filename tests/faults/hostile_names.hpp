#pragma once

#include <string>

#include <weft/weft.hpp>

#include "tests/fixtures/random.hpp"

namespace weft::test {

// Pieces that mean something to a terminal, a file system or some format, and random bytes.
inline std::string hostile_name(Random& random) {
  std::string name;
  for (std::int64_t pieces = random.integer(1, 6); pieces > 0; --pieces) {
    name += random.pick<std::string>({"\"",
                                      "\\",
                                      "\n",
                                      "\r",
                                      "\x1b[2J",
                                      "\xc2\x9b",
                                      "\x7f",
                                      "../",
                                      "/",
                                      "{}",
                                      "%41",
                                      "%s",
                                      "&lt;",
                                      "\"];",
                                      "*/",
                                      "#2",
                                      "\u00e9",
                                      "\xe2\x80\xa8",
                                      "\xed\xa0\x80",
                                      "\xc0\xaf",
                                      "\xf0\x9f",
                                      std::string(1, '\0'),
                                      std::string(4000, '&'),
                                      std::string(1, static_cast<char>(random.integer(0, 255)))});
  }
  return name;
}

// An input, a dimension, two nodes and an output, all called `name`.
inline Graph all_called(const std::string& name) {
  Graph graph;
  const Value x = graph.input(name, {{name, 1}, 2});
  graph.output(name, softmax(relu(x).named(name)).named(name));
  return graph;
}

}  // namespace weft::test
