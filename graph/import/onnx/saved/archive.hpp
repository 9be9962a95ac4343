// Moves the fields of a descriptor to or from a node's attributes: the same code goes both ways.
#pragma once

#include <array>
#include <utility>

#include "compute/budget.hpp"
#include "graph/import/onnx/node.hpp"
#include "graph/import/onnx/saved/choices.hpp"

namespace weft::onnx {

class Archive {
 public:
  explicit Archive(NodeProto& written) : written_(&written) {}
  explicit Archive(Node& read) : read_(&read) {}

  // For the types that attributes have. An absent one leaves `value` as it is.
  template <class T>
  void exchange(const std::string& name, T& value) {
    if (read_ != nullptr) {
      value = read_->attribute<T>(name).value_or(value);
    } else if constexpr (requires { value.empty(); }) {
      if (!value.empty()) written_->attributes[name] = value;
    } else {
      written_->attributes[name] = value;
    }
  }

  // `names` is a list such as "a, b, c". A struct's own name comes before those of its fields.
  template <class... Fields>
  void fields(const std::string& parent, std::string_view names, Fields&... values) {
    std::size_t index = 0;
    (transfer(*this, (parent.empty() ? "" : parent + '.') + word_at(names, index++), values), ...);
  }

 private:
  NodeProto* written_ = nullptr;
  Node* read_ = nullptr;
};

template <std::integral Narrow>
Narrow narrowed(const std::string& name, std::int64_t stored) {
  const auto value = static_cast<Narrow>(stored);
  require(static_cast<std::int64_t>(value) == stored, "{} has {}, which is out of range", name,
          stored);
  return value;
}

template <std::integral Integer>
void transfer(Archive& archive, const std::string& name, Integer& value) {
  std::int64_t stored = value;
  archive.exchange(name, stored);
  value = narrowed<Integer>(name, stored);
}

template <std::integral Integer>
void transfer(Archive& archive, const std::string& name, std::vector<Integer>& values) {
  Integers stored(values.begin(), values.end());
  archive.exchange(name, stored);
  values.clear();
  for (const std::int64_t value : stored) values.push_back(narrowed<Integer>(name, value));
}

inline void transfer(Archive& archive, const std::string& name, Dims& values) {
  Integers stored(values.begin(), values.end());
  archive.exchange(name, stored);
  values = Dims(stored);
}

inline void transfer(Archive& archive, const std::string& name, float& value) {
  archive.exchange(name, value);
}

// ONNX has no attribute for a double but a tensor.
inline void transfer(Archive& archive, const std::string& name, double& value) {
  TensorPointer stored(Tensor({}, std::vector{value}));
  archive.exchange(name, stored);
  require(stored->info.count() == 1, "{} is {}; expected one number", name, stored->info);
  value = to_reals(*stored).front();
}

inline void transfer(Archive& archive, const std::string& name, std::vector<float>& values) {
  archive.exchange(name, values);
}

template <std::size_t kSize>
void transfer(Archive& archive, const std::string& name, std::array<float, kSize>& values) {
  std::vector<float> stored(values.begin(), values.end());
  archive.exchange(name, stored);
  require(stored.size() == kSize, "{} has {} values; expected {}", name, stored.size(), kSize);
  std::ranges::copy(stored, values.begin());
}

template <class Enum>
  requires std::is_enum_v<Enum>
void transfer(Archive& archive, const std::string& name, Enum& value) {
  std::string stored = stored_name(value);
  archive.exchange(name, stored);
  value = choice_named<Enum>(stored, name);
}

inline void transfer(Archive& archive, const std::string& name, Quantization& value) {
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  for (std::size_t channel = 0; channel < value.channels(); ++channel) {
    scales.push_back(value.scale(channel));
    zero_points.push_back(value.zero_point(channel));
  }
  int axis = value.axis();
  archive.fields(name, "scales, zero_points, axis", scales, zero_points, axis);
  if (!scales.empty() || !zero_points.empty()) value = {scales, zero_points, axis};
}

// Whether it is there, and then its fields.
template <class T>
void transfer(Archive& archive, const std::string& name, std::optional<T>& value) {
  bool is_there = value.has_value();
  transfer(archive, name, is_there);
  if (is_there) transfer(archive, name, value ? *value : value.emplace());
}

// How many there are, and then the fields of each.
inline void transfer(Archive& archive, const std::string& name, Elementwise::Step& step);
inline void transfer(Archive& archive, const std::string& name,
                     std::vector<Elementwise::Step>& steps) {
  auto count = narrowed<std::uint16_t>(name, std::ssize(steps));
  transfer(archive, name, count);
  spend_nodes(count);
  steps.resize(count);
  for (int i = 0; i < count; ++i) transfer(archive, message("{}.{}", name, i), steps[i]);
}

}  // namespace weft::onnx
