#include "graph/import/tflite/operator.hpp"

#include <algorithm>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>

#include "compute/shape_rules.hpp"

namespace weft::tflite {
namespace {

const Value& known_input(const Operator& op, std::size_t index) {
  require(op.input(index).constant() != nullptr, "input {} is known only at run time", index);
  return op.input(index);
}

template <class T>
T only_value(const std::vector<T>& values, std::size_t index) {
  require(values.size() == 1, "input {} has {} values; expected one", index, values.size());
  return values.front();
}

}  // namespace

const Value& Operator::input(std::size_t index) const {
  require(index < inputs.size() && inputs[index], "input {} is missing", index);
  return inputs[index];
}

DataType Operator::output_type(std::size_t index) const {
  require(index < declared_outputs.size(), "output {} is missing", index);
  return declared_outputs[index].info.type;
}

std::vector<std::int64_t> Operator::integers(std::size_t index) const {
  const Tensor values = Tensor::copy_of(*cast(known_input(*this, index), DataType::I64).constant());
  const std::span<std::int64_t> elements = values.elements<std::int64_t>();
  return {elements.begin(), elements.end()};
}

std::int64_t Operator::integer(std::size_t index) const {
  return only_value(integers(index), index);
}

double Operator::real(std::size_t index) const {
  return only_value(to_reals(*known_input(*this, index).constant()), index);
}

Dims Operator::list(int field) {
  ignore({field});
  Dims values;
  for (const std::int32_t value : options.list<std::int32_t>(field)) values.push_back(value);
  return values;
}

int Operator::choice(int field, std::string_view what, int count) {
  const int value = option<std::uint8_t>(field);
  if (value >= count) throw Unsupported(message("{} {} is not supported", what, value));
  return value;
}

std::function<Value(const Value&)> Operator::activation(int field) {
  return [kind = choice(field, "fused activation", 5)](const Value& x) {
    switch (kind) {
      case 0: return x;
      case 1: return is_float(x.info().type) ? relu(x) : maximum(x, 0);
      case 2: return clamp(x, -1, 1);
      case 3: return clamp(x, 0, 6);
      default: return tanh(x);
    }
  };
}

void Operator::ignore(std::initializer_list<int> fields) {
  fields_read.insert(fields_read.end(), fields);
}

void Operator::require_all_options_read() const {
  for (const int field : options.fields()) {
    if (std::ranges::count(fields_read, field) > 0) continue;
    throw Unsupported(message("field {} of its options is not understood", field));
  }
}

Translator Translator::reading(std::initializer_list<std::size_t> inputs) const {
  return {translate, takes, inputs};
}

Translator single(std::function<Value(Operator&)> translate, Takes takes) {
  return {[translate = std::move(translate)](Operator& op) { return Values{translate(op)}; },
          takes};
}

Value channels_first(const Value& x, int spatial_axes) {
  require_rank(x.info(), "an image", spatial_axes + 2, spatial_axes + 2);
  return transpose(x, spatial_axes == 2 ? Dims{0, 3, 1, 2} : Dims{0, 4, 1, 2, 3});
}

Value channels_last(const Value& x) {
  return transpose(x, x.shape().rank() == 4 ? Dims{0, 2, 3, 1} : Dims{0, 2, 3, 4, 1});
}

}  // namespace weft::tflite
