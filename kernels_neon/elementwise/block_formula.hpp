// An element-wise chain over one block of float32 rows. Each step is a loop over the whole block,
// and the values between steps stay on the stack, in the first-level cache.
#pragma once

#include <vector>

#include <weft/isa.hpp>

#include "compute/arithmetic.hpp"
#include "kernels_neon/elementwise/step_kernels.hpp"

namespace weft::cpu {

class BlockFormula {
 public:
  // `uniform` says of each input whether it has one value per row.
  BlockFormula(const Elementwise& chain, const std::vector<bool>& uniform, Isa isa);

  // The most elements that a block may have.
  std::int64_t capacity() const { return capacity_; }

  // The result may be one of the inputs. Several threads may call this at once.
  void evaluate(const FloatRows* inputs, FloatRows result, std::int64_t rows,
                std::int64_t columns) const;

 private:
  struct Place {
    enum class Kind : std::uint8_t { INPUT, CONSTANT, SLOT, RESULT } kind;
    int index;
    bool uniform;
  };
  struct Instruction {
    StepKernel kernel;
    Place x;
    Place y;
    Place result;
    float alpha;
    float beta;
  };

  std::vector<Instruction> instructions_;
  std::vector<float> constants_;
  std::int64_t capacity_;
};

// Calls `body(rows, columns)` with the ranges of blocks of at most `capacity` elements: whole rows
// where they fit.
template <class Body>
void for_each_block(Range rows, Range columns, std::int64_t capacity, const Body& body) {
  if (rows.size() == 0 || columns.size() == 0) return;
  if (rows.size() * columns.size() <= capacity) return body(rows, columns);
  const std::int64_t height = columns.size() < capacity ? capacity / columns.size() : 1;
  const auto part = [](std::int64_t begin, std::int64_t size, Range whole) {
    return Range{begin, begin + size < whole.end ? begin + size : whole.end};
  };
  for (std::int64_t row = rows.begin; row < rows.end; row += height) {
    for (std::int64_t column = columns.begin; column < columns.end; column += capacity) {
      body(part(row, height, rows), part(column, capacity, columns));
    }
  }
}

}  // namespace weft::cpu
