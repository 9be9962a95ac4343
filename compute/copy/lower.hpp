// From an operator to its moves, for every target.
#pragma once

#include <weft/operators/blocks.hpp>
#include <weft/operators/concat.hpp>
#include <weft/operators/copy.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/repeat.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/slice.hpp>

#include "compute/copy/lines.hpp"

namespace weft {

// The moves between the tensors of `signature`, whose output is not empty. Only a reshape ever
// changes the strides that it is offered.
template <class Op>
CopyPlan lower(const Op& op, Signature& signature);

}  // namespace weft

// Specialises a target's `select`, in its namespace, to call its `select_moves`.
#define WEFT_SELECT_MOVES(Op)                                                                    \
  template <>                                                                                    \
  Selection select(const Op& op, Signature signature, const Device& device) {                    \
    const CopyPlan plan = signature.outputs[0].count() == 0 ? CopyPlan{} : lower(op, signature); \
    return select_moves(plan, std::move(signature), device);                                     \
  }

#define WEFT_SELECT_EACH_COPY_OPERATOR() \
  WEFT_SELECT_MOVES(BatchToSpace)        \
  WEFT_SELECT_MOVES(Concat)              \
  WEFT_SELECT_MOVES(Copy)                \
  WEFT_SELECT_MOVES(Crop)                \
  WEFT_SELECT_MOVES(DepthToSpace)        \
  WEFT_SELECT_MOVES(Expand)              \
  WEFT_SELECT_MOVES(Flatten)             \
  WEFT_SELECT_MOVES(Pad)                 \
  WEFT_SELECT_MOVES(Repeat)              \
  WEFT_SELECT_MOVES(Reshape)             \
  WEFT_SELECT_MOVES(Slice)               \
  WEFT_SELECT_MOVES(SpaceToBatch)        \
  WEFT_SELECT_MOVES(SpaceToDepth)        \
  WEFT_SELECT_MOVES(Transpose)
