#include "graph/run/states.hpp"

#include <algorithm>

namespace weft {

void States::begin_run(const Request& request) {
  running_shapes_.resize(request.inputs.size());
  std::ranges::transform(request.inputs, running_shapes_.begin(), &Endpoint::shape);
  kept_shapes_.resize(running_shapes_.size());
  for (auto& [key, state] : states_) {
    state.read = 0;
    state.written.clear();
  }
}

void States::read(const Key& key, std::span<std::byte> piece) {
  Bytes& state = states_[key];
  const bool is_kept = running_shapes_ == kept_shapes_ && state.read < state.kept.size();
  const auto left = is_kept ? std::span(state.kept).subspan(state.read) : std::span<std::byte>{};
  const auto rest = std::copy_n(left.begin(), std::min(left.size(), piece.size()), piece.begin());
  std::fill(rest, piece.end(), std::byte{});
  state.read += piece.size();
}

void States::write(const Key& key, std::span<const std::byte> piece) {
  std::vector<std::byte>& written = states_[key].written;
  written.insert(written.end(), piece.begin(), piece.end());
}

void States::end_run() {
  for (auto& [key, state] : states_) state.kept.swap(state.written);
  kept_shapes_.swap(running_shapes_);
}

void States::reset() {
  for (auto& [key, state] : states_) state.kept.clear();
}

}  // namespace weft
