#pragma once

#include <string>
#include <vector>

namespace weft::command {

// The command line, as typed.
struct Options {
  std::string model;
  std::vector<std::string> inputs;  // NAME=FILE
  std::vector<std::string> shapes;  // NAME=1x3x224x224
  std::vector<std::string> places;  // NODE_OR_OPERATOR=TARGET
  std::string output_dir;
  std::string target = "auto";
  std::string precision = "f32";
  std::string device;
  std::string profile;
  int threads = 0;
  bool strict = false;
  bool debug = false;
  bool json = false;
  bool dot = false;
};

}  // namespace weft::command
