#pragma once

#include "graph/export/file_contents.hpp"

namespace weft::onnx {

// A stretch of the file: some bytes, and then the elements of a tensor, if any, in row-major order.
struct Piece {
  std::string bytes;
  Tensor tensor = {};
};

// The file as protobuf, with each initializer's elements at a multiple of 64 bytes.
// Throws if it would be larger than protobuf allows.
std::vector<Piece> encode(const FileContents& contents);

}  // namespace weft::onnx
