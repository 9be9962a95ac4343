// An operator of this family treats each axis by itself. It says where the positions along each
// axis lie in the two tensors, and the moves follow from that.
#pragma once

#include <vector>

#include <weft/operator.hpp>

#include "compute/arithmetic.hpp"
#include "compute/copy/move.hpp"

namespace weft {

// Where the positions along one axis lie in a tensor. Strides are in elements.
struct Track {
  std::int64_t stride;
  std::int64_t first = 0;  // The index at position 0.
  std::int64_t step = 1;   // Indices per position; 1 if there are blocks.
  // Indices may come in blocks: `stride` then leads to the next block, and this within one.
  std::int64_t block = 1;
  std::int64_t stride_in_block = 0;

  std::int64_t offset(std::int64_t position) const {
    const std::int64_t index = first + position * step;
    return index / block * stride + index % block * stride_in_block;
  }
};

// Some positions of the output, and where they are read.
struct Piece {
  Range positions;
  Track from;
};

// One axis. Its pieces are adjacent and ascend; the positions around them get the fill value. At
// most one side has blocks.
struct Line {
  std::int64_t length;
  Track to;
  std::vector<Piece> pieces;
};

// Moves that write each element of the one output once, in any order.
struct CopyPlan {
  std::vector<Move> moves;
  std::vector<std::vector<Line>> lines = {};  // What they follow from, for each input.
  std::uint64_t fill = 0;                     // One element's bits, repeated.
};

// The lines that copy all of `shape` from one set of strides to another.
std::vector<Line> straight_lines(const Shape& shape, const Strides& from, const Strides& to);

// Adds the moves that do what `lines` say, reading input number `input`.
void add_moves(CopyPlan& plan, std::vector<Line> lines, DataType type, int input = 0);

// The plan for an operator with one input. `fill` is a real value.
CopyPlan plan_of(std::vector<Line> lines, const TensorInfo& output, double fill = 0);

}  // namespace weft
