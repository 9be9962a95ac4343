#include "graph/import/onnx/node.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft::onnx {

const Value& Node::input(std::size_t index) const {
  require(index < inputs_.size() && inputs_[index], "input {} is missing", index);
  return inputs_[index];
}

const Tensor& Node::constant(std::size_t index) const {
  const Tensor* tensor = input(index).constant();
  require(tensor != nullptr,
          "input {} is known only at run time; it must follow from constants and shapes", index);
  return *tensor;
}

Integers Node::integers(std::size_t index) const {
  const Tensor values = Tensor::copy_of(constant(index));
  require_type(values.info, message("input {}", index), {DataType::I64, DataType::I32});
  const auto as_list = [](auto elements) { return Integers(elements.begin(), elements.end()); };
  return values.info.type == DataType::I64 ? as_list(values.elements<std::int64_t>())
                                           : as_list(values.elements<std::int32_t>());
}

std::optional<Integers> Node::integers(const std::string& attribute, std::size_t index) {
  return optional_input(index) ? integers(index) : this->attribute<Integers>(attribute);
}

std::optional<double> Node::number(const std::string& attribute, std::size_t index) {
  if (!optional_input(index)) return this->attribute<float>(attribute);
  const Tensor& value = constant(index);
  require(value.info.count() == 1, "input {} is {}; expected one number", index, value.info);
  return to_reals(value).front();
}

int Node::choice(const std::string& name, std::initializer_list<std::string_view> choices) {
  const std::optional<std::string> text = attribute<std::string>(name);
  if (!text) return 0;
  const auto* found = std::ranges::find(choices, *text);
  if (found == choices.end()) {
    throw Unsupported(message("{} is \"{}\", which is not supported", name, *text));
  }
  return static_cast<int>(found - choices.begin());
}

void Node::check_all_understood() const {
  for (const auto& [name, attribute] : proto_.attributes) {
    if (understood_.contains(name)) continue;
    throw Unsupported(message("attribute \"{}\" is not understood", name));
  }
}

const Attribute* Node::take(const std::string& name) {
  const auto found = proto_.attributes.find(name);
  if (found == proto_.attributes.end()) return nullptr;
  understood_.insert(name);
  return &found->second;
}

void Node::fail_on_type(const std::string& name) {
  fail("attribute \"{}\" does not have the type that ONNX gives it", name);
}

void Node::fail_on_absence(const std::string& name) { fail("attribute \"{}\" is missing", name); }

}  // namespace weft::onnx
