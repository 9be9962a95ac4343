#include "graph/run/states.hpp"

#include <algorithm>

namespace weft {

void States::begin_run(const Request& request) {
  if (!std::ranges::equal(request.inputs, input_shapes_, {}, &Endpoint::shape)) {
    reset();
    input_shapes_.resize(request.inputs.size());
    std::ranges::transform(request.inputs, input_shapes_.begin(), &Endpoint::shape);
  }
  for (auto& [key, state] : states_) {
    state.read = 0;
    state.written.clear();
  }
}

void States::read(const Key& key, std::span<std::byte> piece) {
  Bytes& state = states_[key];
  state.kept.resize(std::max(state.kept.size(), state.read + piece.size()));
  std::ranges::copy(std::span(state.kept).subspan(state.read, piece.size()), piece.begin());
  state.read += piece.size();
}

void States::write(const Key& key, std::span<const std::byte> piece) {
  std::vector<std::byte>& written = states_[key].written;
  written.insert(written.end(), piece.begin(), piece.end());
}

void States::end_run() {
  for (auto& [key, state] : states_) state.kept.swap(state.written);
}

void States::reset() {
  for (auto& [key, state] : states_) state.kept.clear();
}

}  // namespace weft
