#include "graph/import/tflite/operator.hpp"

#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>

#include "compute/shape_rules.hpp"

namespace weft::tflite {

const Value& Operator::input(std::size_t index) const {
  require(index < inputs.size() && inputs[index], "input {} is missing", index);
  return inputs[index];
}

std::vector<std::int64_t> Operator::integers(std::size_t index) const {
  require(input(index).constant() != nullptr,
          "input {} is known only at run time; it must follow from constants and shapes", index);
  const Tensor values = Tensor::copy_of(*cast(input(index), DataType::I64).constant());
  const std::span<std::int64_t> elements = values.elements<std::int64_t>();
  return {elements.begin(), elements.end()};
}

std::int64_t Operator::integer(std::size_t index) const {
  const std::vector<std::int64_t> values = integers(index);
  require(values.size() == 1, "input {} has {} values; expected one", index, values.size());
  return values.front();
}

Value Operator::activated(int field, const Value& x) const {
  switch (enumerator(field)) {
    case 0: return x;
    case 1: return relu(x);
    case 2: return clamp(x, -1, 1);
    case 3: return clamp(x, 0, 6);
    case 4: return tanh(x);
    default: fail("fused activation {} is not supported", enumerator(field));
  }
}

Translator single(std::function<Value(const Operator&)> translate, bool moves_codes) {
  return {[translate = std::move(translate)](const Operator& op) { return Values{translate(op)}; },
          moves_codes};
}

Value channels_first(const Value& x) {
  require_rank(x.info(), "an image", 4, 4);
  return transpose(x, {0, 3, 1, 2});
}

Value channels_last(const Value& x) { return transpose(x, {0, 2, 3, 1}); }

}  // namespace weft::tflite
