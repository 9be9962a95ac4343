#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <weft/tensor.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Tensors by name. Copies share their data.
class Weights {
 public:
  /// The tensor of this name. Throws if there is none, naming the nearest that there is.
  Tensor operator[](std::string_view name) const;
  /// Whether there is a tensor of this name.
  bool contains(std::string_view name) const;
  /// All names, sorted.
  const std::vector<std::string>& names() const { return names_; }
  /// Adds a tensor, or replaces the one of this name.
  void set(std::string name, Tensor tensor);

 private:
  std::size_t position_of(std::string_view name) const;

  std::vector<std::string> names_;
  std::vector<Tensor> tensors_;
};

/// Maps a safetensors file. Its tensors are read-only, and the file must not be changed in place
/// while any of them, or a model that uses them, is alive.
/// @throws Error naming the file and the fault, if it cannot be read or is not whole.
Weights load_safetensors(const std::string& path);

}  // namespace weft
#pragma GCC visibility pop
