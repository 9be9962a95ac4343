// A reduction's axes as the fewest loops, for any strides.
#pragma once

#include <vector>

#include <weft/operators/reduce.hpp>

namespace weft::reduce {

// Strides are in elements.
struct Loop {
  std::int64_t extent = 1;
  std::int64_t input = 0;
  std::int64_t output = 0;  // Zero for a reduced loop.
};

// Nested loops, innermost first. Past the last there are as many loops of one step as are asked
// for.
class Loops {
 public:
  struct Offsets {
    std::int64_t input = 0;
    std::int64_t output = 0;
  };

  // Adds an outermost loop, or lengthens the outermost one if `loop` continues it.
  void enclose(const Loop& loop);

  Loop innermost() const { return loops_.empty() ? Loop{} : loops_.front(); }
  Loop take_innermost();

  const std::vector<Loop>& list() const { return loops_; }
  std::int64_t iterations() const;

  Offsets offsets_of(std::int64_t iteration) const {
    Offsets offsets;
    for (const Loop& loop : loops_) {
      offsets.input += iteration % loop.extent * loop.input;
      offsets.output += iteration % loop.extent * loop.output;
      iteration /= loop.extent;
    }
    return offsets;
  }

 private:
  std::vector<Loop> loops_;
};

// Loops nest as the input lies in memory. Where the result is an index, the reduced ones keep the
// order of their axes, so that their iteration number is that index.
struct LoopNest {
  Loops kept;
  Loop run;      // The innermost reduced loop. It alone is empty if there are no terms.
  Loops others;  // The reduced loops around it.
};

LoopNest make_loop_nest(const Reduce& reduce, const Signature& signature);

}  // namespace weft::reduce
