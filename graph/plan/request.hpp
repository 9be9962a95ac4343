#pragma once

#include <vector>

#include <weft/dims.hpp>

namespace weft {

// How a caller holds one input or output.
struct Endpoint {
  Shape shape = {};
  Strides strides = {};
  bool on_device = false;
  bool any_shape = false;  // An output that is row-major in whatever shape it turns out to have.
  std::vector<std::byte> values = {};  // Of a shape input, row-major.

  bool operator==(const Endpoint&) const = default;
};

// All that a plan depends on, besides the model.
struct Request {
  std::vector<Endpoint> inputs;
  std::vector<Endpoint> outputs;

  bool operator==(const Request&) const = default;
};

}  // namespace weft
