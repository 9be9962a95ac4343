// Each built-in operator as the ONNX node that would mean the same; nothing for another family's.
#pragma once

#include "graph/builtin_node.hpp"
#include "graph/export/standard_forms.hpp"

namespace weft::onnx {

using MaybeForm = std::optional<Form>;
using Attributes = std::map<std::string, Attribute>;

// Element-wise functions and conversions.
MaybeForm elementwise_form(const INode& node, const Site& site);
// Products, pools, reductions, norms and resampling.
MaybeForm mixing_form(const INode& node, const Site& site);
// Rearrangements and indexing.
MaybeForm moving_form(const INode& node, const Site& site);

// What `form_of` makes of the node's descriptor, if that is one of `Ops`.
template <class... Ops>
MaybeForm form_among(const INode& node, const auto& form_of) {
  MaybeForm form;
  static_cast<void>(
      ((descriptor_of<Ops>(node) && (form = form_of(*descriptor_of<Ops>(node)))) || ...));
  return form;
}

inline Integers integers(const Dims& dims) { return {dims.begin(), dims.end()}; }
inline Attribute integer(std::int64_t value) { return value; }
inline Value list(const Dims& dims) { return Tensor({dims.rank()}, integers(dims)); }

inline Tensor tensor_of(DataType type, const Shape& shape, const std::vector<double>& reals) {
  const Tensor tensor(TensorInfo{type, shape});
  store_reals(reals, tensor);
  return tensor;
}

// The name at the enumerator's position.
template <class Enum>
std::string pick(Enum value, std::initializer_list<const char*> names) {
  return std::data(names)[static_cast<std::size_t>(value)];
}

}  // namespace weft::onnx
