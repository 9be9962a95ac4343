#include "graph/import/tflite/apply.hpp"

#include <algorithm>

#include <weft/nodes/composite.hpp>
#include <weft/nodes/elementwise.hpp>

namespace weft::tflite {
namespace {

bool shares_codes(const Operator& op) {
  const Quantization& codes = op.declared_outputs.front().info.quantization;
  const auto agrees = [&](const Quantization& other) { return !other || other == codes; };
  return std::ranges::all_of(op.inputs,
                             [&](const Value& x) { return !x || agrees(x.info().quantization); }) &&
         std::ranges::all_of(op.declared_outputs,
                             [&](const TensorRecord& y) { return agrees(y.info.quantization); });
}

// Reals are quantised; plain integers are the codes themselves.
Value as_declared(const Value& y, const TensorInfo& declared) {
  const Quantization& codes = declared.quantization;
  if (!codes || y.info().quantization) return y;
  if (is_float(y.info().type)) return quantize(y, declared.type, codes);
  const Value reals =
      (cast(y, DataType::F32) - static_cast<float>(codes.zero_point())) * codes.scale();
  return quantize(reals, declared.type, codes);
}

Values translate_each_part(const Translator& translator, Operator& op) {
  const Values whole = op.inputs;
  const auto translate_part = [&](int part) {
    for (std::size_t i = 0; i < whole.size(); ++i) {
      if (op.declared_inputs[i].is_complex)
        op.inputs[i] = entry(unstack(whole[i], -1), part, "part");
    }
    return translator.translate(op);
  };
  Values results = translate_part(0);
  if (!op.declared_outputs.front().is_complex) return results;
  const Values imaginary = translate_part(1);
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i] = stack({results[i], imaginary[i]}, -1);
  return results;
}

Values translate(const Translator& translator, Operator& op) {
  if (translator.takes == Takes::COMPLEX) return translator.translate(op);
  const bool reads_complex = std::ranges::any_of(op.declared_inputs, &TensorRecord::is_complex);
  if (reads_complex && translator.takes == Takes::ELEMENTS)
    return translate_each_part(translator, op);
  if (reads_complex || std::ranges::any_of(op.declared_outputs, &TensorRecord::is_complex)) {
    throw Unsupported("it is not supported on complex numbers");
  }
  return translator.translate(op);
}

// The first dynamic-range files declare their signed weights as unsigned.
bool is_signed_in_disguise(const Operator& op, const TensorInfo& weights) {
  const auto is_float_input = [](const Value& x) {
    return x && !x.constant() && x.info().type == DataType::F32;
  };
  return weights.type == DataType::U8 && weights.quantization.zero_point() == 0 &&
         !op.declared_outputs.front().info.quantization &&
         std::ranges::any_of(op.inputs, is_float_input);
}

}  // namespace

bool runs_in_reals(const Translator& translator, const Operator& op) {
  if (translator.takes == Takes::ELEMENTS) return !shares_codes(op);
  if (translator.takes == Takes::FACTORS) {
    const TensorInfo& result = op.declared_outputs.front().info;
    return is_float(result.type) || result.quantization;
  }
  return translator.takes != Takes::CODES;
}

bool is_narrow_constant(const Operator& op, const Value& x) {
  if (x.constant() == nullptr) return false;
  return x.info().quantization ||
         (x.info().type == DataType::F16 && op.output_type() == DataType::F32);
}

Value real_weights(const Operator& op, const Value& weights) {
  Tensor stored = *weights.constant();
  if (is_signed_in_disguise(op, stored.info)) stored.info.type = DataType::I8;
  if (stored.info.type == DataType::I64) {  // No kernel takes these biases.
    const Tensor reals(TensorInfo{DataType::F32, stored.info.shape});
    store_reals(to_reals(stored), reals);
    return reals;
  }
  Value reals = stored.info.quantization ? dequantize(stored) : cast(stored, DataType::F32);
  stored.release_pages();
  return reals;
}

Values apply(const Translator& translator, Operator op, bool in_reals) {
  for (Value& x : op.inputs) {
    if (in_reals && x && x.info().quantization) x = dequantize(x);
  }
  Values results = translate(translator, op);
  op.require_all_options_read();
  require(results.size() == op.declared_outputs.size(), "it has {} outputs; expected {}",
          op.declared_outputs.size(), results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = as_declared(results[i], op.declared_outputs[i].info);
    require(results[i].info().type == op.output_type(i), "output {} is {}; the file declares {}", i,
            results[i].info().type, op.output_type(i));
  }
  return results;
}

}  // namespace weft::tflite
