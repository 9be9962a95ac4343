// What a session keeps of each `State` between runs.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include <weft/function.hpp>

#include "graph/plan/request.hpp"

namespace weft {

// A state is a row of bytes, which a run reads and writes from front to back: in one piece, or in
// one for each item of a batch. A run that fails changes none.
class States {
 public:
  using Key = std::shared_ptr<const void>;

  void begin_run(const Request& request);
  void read(const Key& key, std::span<std::byte> piece);
  void write(const Key& key, std::span<const std::byte> piece);
  void end_run();
  void reset();

 private:
  struct Bytes {
    std::vector<std::byte> kept;  // Zeros follow.
    std::size_t read = 0;
    std::vector<std::byte> written;
  };

  std::map<Key, Bytes> states_;
  std::vector<Shape> kept_shapes_;  // Of the inputs of the latest run that succeeded.
  std::vector<Shape> running_shapes_;
};

// The function of a node that reads or writes a state. Its plan says whose.
struct StateFunction : IFunction {
  States* states = nullptr;
};

}  // namespace weft
