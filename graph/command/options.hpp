#pragma once

#include <string>
#include <utility>
#include <vector>

#include <weft/limits.hpp>

#include "compute/message.hpp"

namespace weft::command {

// How an image becomes an input. What is not given is empty.
struct ImageOptions {
  std::string fit;
  std::string normalize;
  std::vector<float> mean;
  std::vector<float> deviation;
  bool bgr = false;

  bool operator==(const ImageOptions&) const = default;
};

// The command line, as typed.
struct Options {
  std::string model;
  std::vector<std::string> inputs;   // [NAME=]FILE
  std::vector<std::string> shapes;   // NAME=1x3x224x224
  std::vector<std::string> places;   // NODE_OR_OPERATOR=TARGET
  std::vector<std::string> samples;  // [NAME=]DIR
  std::vector<std::string> keep_float;
  ImageOptions image;
  Limits limits;
  std::string output;
  std::string calibration = "least-error";
  std::string output_dir;
  std::string target = "auto";
  std::string precision = "f32";
  std::string convolution = "auto";
  std::string device;
  std::string profile;
  double seconds = 1;
  int threads = 0;
  bool strict = false;
  bool debug = false;
  bool json = false;
  bool dot = false;
};

// The two sides of the last "=" in the value of `option`, which has this `form`.
inline std::pair<std::string, std::string> split(const std::string& text, std::string_view option,
                                                 std::string_view form) {
  const std::size_t at = text.rfind('=');
  require(at != std::string::npos, "{} is \"{}\"; expected {}", option, text, form);
  return {text.substr(0, at), text.substr(at + 1)};
}

}  // namespace weft::command
