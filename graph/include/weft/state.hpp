#pragma once

#include <memory>

#include <weft/session.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// A tensor that each session keeps from one run to the next, in host memory. Copies are the same
/// state; make it outside any `Layer::build`. A graph reads it once, and then writes it once.
class State {
 public:
  /// What the session's latest successful run wrote. That is zeros in its first run, after
  /// `reset_states`, and when an input's shape has changed.
  /// @param beside any value that a run computes or is given; it names the graph, and the batch.
  /// @param info the type and shape.
  /// @throws Error if `beside` is known in advance.
  Value read(const Value& beside, const TensorInfo& info) const;
  /// Keeps `x`, which has the type and shape that `read` gives, for the next run.
  void write(const Value& x) const;

 private:
  std::shared_ptr<const void> identity_ = std::make_shared<char>();
};

/// Makes every `State` of the session zeros again, as at the start of a new sequence.
void reset_states(Session& session);

}  // namespace weft
#pragma GCC visibility pop
