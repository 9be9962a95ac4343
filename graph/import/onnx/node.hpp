// One ONNX node, as its translator sees it.
#pragma once

#include <set>
#include <utility>

#include <weft/value.hpp>

#include "graph/import/onnx/proto.hpp"
#include "graph/import/unsupported.hpp"

namespace weft::onnx {

using Values = std::vector<Value>;
using Integers = std::vector<std::int64_t>;

class Node {
 public:
  Node(const NodeProto& proto, std::int64_t opset, Values inputs)
      : proto_(proto), opset_(opset), inputs_(std::move(inputs)) {}

  std::int64_t opset() const { return opset_; }
  std::size_t output_count() const { return proto_.outputs.size(); }
  bool wants_output(std::size_t index) const {
    return index < output_count() && !proto_.outputs[index].empty();
  }

  const Values& inputs() const { return inputs_; }
  // Lets the translator of another operator serve. Gives the inputs as they were.
  Values exchange_inputs(Values inputs) { return std::exchange(inputs_, std::move(inputs)); }
  // Throws if it is left out.
  const Value& input(std::size_t index) const;
  // Empty if it is left out.
  Value optional_input(std::size_t index) const {
    return index < inputs_.size() ? inputs_[index] : Value{};
  }

  // An input that `Translator::parameters` lists; they may throw on any other.
  const Tensor& constant(std::size_t index) const;
  Integers integers(std::size_t index) const;
  // What older opsets give as this attribute, and newer ones as that input.
  std::optional<Integers> integers(const std::string& attribute, std::size_t index);
  std::optional<double> number(const std::string& attribute, std::size_t index);

  // Reading an attribute marks it as understood. A wrong type throws.
  template <class T>
  std::optional<T> attribute(const std::string& name) {
    const Attribute* found = take(name);
    if (found == nullptr) return std::nullopt;
    if (!std::holds_alternative<T>(*found)) fail_on_type(name);
    return std::get<T>(*found);
  }
  // The same, for one that must be there.
  template <class T>
  T required(const std::string& name) {
    std::optional<T> found = attribute<T>(name);
    if (!found) fail_on_absence(name);
    return *std::move(found);
  }
  std::int64_t integer(const std::string& name, std::int64_t otherwise) {
    return attribute<std::int64_t>(name).value_or(otherwise);
  }
  bool flag(const std::string& name, bool otherwise = false) {
    return integer(name, otherwise) != 0;
  }
  float real(const std::string& name, float otherwise) {
    return attribute<float>(name).value_or(otherwise);
  }
  // Empty if it is left out.
  Dims dims(const std::string& name) {
    return Dims(attribute<Integers>(name).value_or(Integers{}));
  }
  // A text attribute's position among `choices`; the first is the default.
  int choice(const std::string& name, std::initializer_list<std::string_view> choices);
  // For an attribute that cannot change the result, such as a seed that goes unused.
  void ignore(const std::string& name) { take(name); }

  // Throws on an attribute that nothing has read.
  void check_all_understood() const;

 private:
  const Attribute* take(const std::string& name);
  [[noreturn]] static void fail_on_type(const std::string& name);
  [[noreturn]] static void fail_on_absence(const std::string& name);

  const NodeProto& proto_;
  std::int64_t opset_;
  Values inputs_;
  std::set<std::string> understood_;
};

}  // namespace weft::onnx
