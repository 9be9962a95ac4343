#include <algorithm>

#include <weft/weights.hpp>

#include "compute/message.hpp"

namespace weft {

std::size_t Weights::position_of(std::string_view name) const {
  return std::lower_bound(names_.begin(), names_.end(), name) - names_.begin();
}

bool Weights::contains(std::string_view name) const {
  return std::binary_search(names_.begin(), names_.end(), name);
}

Tensor Weights::operator[](std::string_view name) const {
  require(!names_.empty(), "there is no tensor \"{}\"; the weights are empty", name);
  const std::size_t nearest = std::min(position_of(name), names_.size() - 1);
  require(names_[nearest] == name,
          "there is no tensor \"{}\" among the {} weights; the nearest is \"{}\"", name,
          names_.size(), names_[nearest]);
  return tensors_[nearest];
}

void Weights::set(std::string name, Tensor tensor) {
  const auto position = static_cast<std::ptrdiff_t>(position_of(name));
  if (contains(name)) {
    tensors_[position] = std::move(tensor);
    return;
  }
  const auto added = names_.insert(names_.begin() + position, std::move(name));
  try {
    tensors_.insert(tensors_.begin() + position, std::move(tensor));
  } catch (...) {
    names_.erase(added);
    throw;
  }
}

}  // namespace weft
