#include <weft/nodes/copy.hpp>
#include <weft/nodes/typed.hpp>
#include <weft/operators/quantized_pool.hpp>
#include <weft/operators/quantized_softmax.hpp>

#include "compute/quantized/conversions.hpp"
#include "graph/conversion_node.hpp"
#include "graph/nodes/operands.hpp"
#include "graph/nodes/typed_node.hpp"
#include "graph/passes/integers/passes.hpp"

namespace weft {

WEFT_OPERATOR_NODE(QuantizedArithmetic);
WEFT_OPERATOR_NODE(Lookup);
WEFT_OPERATOR_NODE(QuantizedConv);
WEFT_OPERATOR_NODE(QuantizedMatMul);
WEFT_OPERATOR_NODE(QuantizedAveragePool);
WEFT_OPERATOR_NODE(QuantizedSoftmax);

namespace {

using enum TypedOp;

// Walks the codes as they lie in memory.
Tensor dequantize_now(const Tensor& codes) {
  const Dims order = codes.info.axis_order();
  const Value stored = transpose(codes, order);
  const Value reals = add_node(make_node(TypedElementwise{DEQUANTIZE}),
                               with_scales(stored, stored.info().quantization))[0];
  codes.release_pages();
  return {{reals.constant()->data, TensorInfo(DataType::F32, codes.info.shape).in_order(order)},
          reals.constant()->storage()};
}

class ConversionNode final : public TypedNode, public IConversionNode {
 public:
  using TypedNode::TypedNode;

  std::unique_ptr<INode> clone() const override { return std::make_unique<ConversionNode>(*this); }
  Passes passes() const override { return {use_integers, fuse_codes}; }

  SharedConstant defer(Operands inputs) const override {
    const TypedElementwise& function = *descriptor_of<TypedElementwise>(*this);
    if (function.op != DEQUANTIZE || function.type != DataType::F32) return nullptr;
    const std::optional<Quantization> quantization = fixed_quantization(inputs);
    if (!quantization) return nullptr;
    Tensor codes = inputs[0].constant->load();
    codes.info.quantization = *quantization;
    return make_dequantized(std::move(codes), dequantize_now);
  }
};

Value convert(const TypedElementwise& function, const std::vector<Value>& inputs) {
  return add_node(std::make_unique<ConversionNode>(function), inputs).front();
}

}  // namespace

Value quantize(const Value& x, DataType type, const Quantization& quantization) {
  return convert({QUANTIZE, type, quantization}, with_scales(x, quantization));
}

Value quantize(const Value& x, const Value& scale, const Value& zero_point) {
  return convert({QUANTIZE, zero_point.info().type}, {x, scale, zero_point});
}

Value dequantize(const Value& x, DataType type) {
  return convert({DEQUANTIZE, type}, with_scales(x, x.info().quantization));
}

Value dequantize(const Value& x, const Value& scale, const Value& zero_point) {
  return convert({DEQUANTIZE, scale.info().type}, {x, scale, zero_point});
}

}  // namespace weft
