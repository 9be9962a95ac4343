#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/quantized/codes.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

template <>
Description describe(const QuantizedArithmetic& arithmetic) {
  return describe(Elementwise::of(arithmetic.op));
}

template <>
std::vector<TensorInfo> infer(const QuantizedArithmetic& arithmetic, Operands inputs) {
  using enum ElementOp;
  require(arithmetic.op == ADD || arithmetic.op == SUB || arithmetic.op == MUL,
          "the function is {}; expected add, sub or mul", describe(arithmetic).type);
  require_input_count(inputs, 2, 2);
  require_codes(inputs[0], "x");
  require_codes(inputs[1], "y");
  return {output_of(arithmetic.result, broadcast_shapes(inputs[0].shape, inputs[1].shape))};
}

template <>
void reference(const QuantizedArithmetic& arithmetic, Views inputs, Views outputs) {
  const TensorView& output = outputs[0];
  const TensorView x = broadcast_to(inputs[0], output.info.shape);
  const TensorView y = broadcast_to(inputs[1], output.info.shape);
  const CodeFormula formula(arithmetic, x.info.quantization, y.info.quantization);
  for_each_index(output.info.shape, [&](const Dims& index) {
    store_number(address_of(output, index), output.info.type,
                 formula(code_at(x, index), code_at(y, index)));
  });
}

template <>
Description describe(const Lookup& /*lookup*/) {
  return {"lookup"};
}

template <>
std::vector<TensorInfo> infer(const Lookup& lookup, Operands inputs) {
  require_input_count(inputs, 1, 1);
  require_type(inputs[0], "x", {DataType::I8, DataType::U8});
  return {output_of(lookup, inputs[0].shape)};
}

template <>
void reference(const Lookup& lookup, Views inputs, Views outputs) {
  for_each_index(outputs[0].info.shape, [&](const Dims& index) {
    const auto entry = std::to_integer<std::size_t>(*address_of(inputs[0], index));
    *address_of(outputs[0], index) = std::byte{lookup.table[entry]};
  });
}

}  // namespace weft
