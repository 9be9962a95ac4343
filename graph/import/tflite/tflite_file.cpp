// Walks the first subgraph of a TFLite file, and adds each operator as a layer.
#include <algorithm>
#include <utility>

#include <weft/layer.hpp>
#include <weft/nodes/elementwise.hpp>

#include "graph/import/model_file.hpp"
#include "graph/import/tflite/builtin_names.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

// The fields that Weft reads.
enum ModelField { kOperatorCodes = 1, kSubgraphs = 2, kBuffers = 4 };
enum SubgraphField { kTensors = 0, kGraphInputs = 1, kGraphOutputs = 2, kOperators = 3 };
enum TensorField {
  kShape = 0,
  kType = 1,
  kBuffer = 2,
  kName = 3,
  kQuantization = 4,
  kSparsity = 6,
  kShapeSignature = 7
};
enum QuantizationField { kScales = 2, kZeroPoints = 3, kQuantizedAxis = 6 };
enum OperatorField { kCodeIndex = 0, kInputs = 1, kOutputs = 2, kOptions = 4 };
enum CodeField { kShortCode = 0, kCustomName = 1, kCode = 3 };
enum BufferField { kData = 0, kOffset = 1, kSize = 2 };

template <class T>
const T& entry(const std::vector<T>& list, std::int64_t index, std::string_view what) {
  require(index >= 0 && index < std::ssize(list), "there is no {} {}", what, index);
  return list[index];
}

DataType type_of(const Table& tensor) {
  using enum DataType;
  static const std::map<int, DataType> kTypes{{0, F32},  {1, F16},  {2, I32},  {3, U8},   {4, I64},
                                              {6, BOOL}, {7, I16},  {9, I8},   {10, F64}, {12, U64},
                                              {15, U32}, {16, U16}, {18, BF16}};
  const int code = tensor.scalar<std::uint8_t>(kType);
  require(kTypes.contains(code), "tensor \"{}\" has element type {}, which is not supported",
          tensor.bytes(kName), code);
  return kTypes.at(code);
}

TensorInfo info_of(const Table& tensor) {
  Shape shape;
  for (const std::int32_t extent : tensor.list<std::int32_t>(kShape)) shape.push_back(extent);
  const Table codes = tensor.table(kQuantization);
  const std::vector<float> scales = codes.list<float>(kScales);
  if (scales.empty() || is_float(type_of(tensor))) return {type_of(tensor), shape};
  const std::vector<std::int64_t> listed = codes.list<std::int64_t>(kZeroPoints);
  std::vector<std::int32_t> zero_points(listed.begin(), listed.end());
  if (zero_points.size() == 1) zero_points.assign(scales.size(), zero_points.front());
  // Converters have given a bias its weights' axis.
  const int axis = shape.rank() == 1 ? 0 : codes.scalar<std::int32_t>(kQuantizedAxis);
  return {type_of(tensor), shape, {scales, zero_points, axis}};
}

std::string operator_name(const Table& code) {
  const auto number = std::max<std::int64_t>(code.scalar<std::uint8_t>(kShortCode),
                                             code.scalar<std::int32_t>(kCode));
  if (number >= std::ssize(kBuiltinNames)) return message("operator {}", number);
  return std::string(kBuiltinNames[number] == "CUSTOM" ? code.bytes(kCustomName)
                                                       : kBuiltinNames[number]);
}

const Translators& translators() {
  static const Translators all = [] {
    Translators merged = neural_translators();
    merged.merge(shape_translators());
    return merged;
  }();
  return all;
}

Value reals_of(const Value& x) { return x && x.info().quantization ? dequantize(x) : x; }

bool shares_codes(const Operator& op) {
  const Quantization& codes = op.outputs.front().quantization;
  return std::ranges::all_of(op.inputs,
                             [&](const Value& x) {
                               return !x || !x.info().quantization ||
                                      x.info().quantization == codes;
                             }) &&
         std::ranges::all_of(op.outputs,
                             [&](const TensorInfo& y) { return y.quantization == codes; });
}

// A quantised operator runs as dequantise, float, quantise.
Values translate_in_reals(const Translator& translator, Operator op) {
  for (Value& input : op.inputs) input = reals_of(input);
  Values results = translator.translate(op);
  for (std::size_t i = 0; i < std::min(results.size(), op.outputs.size()); ++i) {
    const TensorInfo& declared = op.outputs[i];
    if (declared.quantization)
      results[i] = quantize(results[i], declared.type, declared.quantization);
  }
  return results;
}

class TfliteFile final : public ModelFile {
 public:
  explicit TfliteFile(std::shared_ptr<const MappedFile> file) : file_(std::move(file)) {
    channels_last = true;
    const Table model = Table::root_of(file_->bytes());
    subgraph_ = entry(model.tables(kSubgraphs), 0, "subgraph");
    codes_ = model.tables(kOperatorCodes);
    buffers_ = model.tables(kBuffers);
    tensors_ = subgraph_.tables(kTensors);
    for (const std::int32_t index : subgraph_.list<std::int32_t>(kGraphInputs))
      add_input(tensor(index));
    for (const std::int32_t index : subgraph_.list<std::int32_t>(kGraphOutputs)) {
      output_names.emplace_back(tensor(index).bytes(kName));
    }
  }

  std::vector<Translated> translate(const Values& arguments) const override {
    Values values(tensors_.size());
    auto argument = arguments.begin();
    for (const std::int32_t index : subgraph_.list<std::int32_t>(kGraphInputs))
      values[index] = *argument++;
    std::vector<std::string> problems;
    for (const Table& record : subgraph_.tables(kOperators)) {
      const std::string type =
          operator_name(entry(codes_, record.scalar<std::uint32_t>(kCodeIndex), "operator code"));
      const std::string name(
          tensor(entry(record.list<std::int32_t>(kOutputs), 0, "operator output")).bytes(kName));
      try {
        add_operator(record, name, type, !problems.empty(), values);
      } catch (const Error& error) {
        problems.push_back(message("node \"{}\" ({}): {}", name, type, error.what()));
      }
    }
    fail_on_untranslated(problems);

    std::vector<Translated> outputs;
    for (const std::int32_t index : subgraph_.list<std::int32_t>(kGraphOutputs))
      outputs.push_back({value_of(index, values)});
    return outputs;
  }

 private:
  const Table& tensor(std::int64_t index) const { return entry(tensors_, index, "tensor"); }

  void add_input(const Table& input) {
    Port port{std::string(input.bytes(kName)), info_of(input)};
    std::vector<std::int32_t> signature = input.list<std::int32_t>(kShapeSignature);
    signature.resize(port.info.rank());
    for (const std::int32_t extent : signature) {
      port.dimensions.push_back(extent < 0 ? message("{}[{}]", port.name, port.dimensions.size())
                                           : "");
    }
    inputs.push_back(std::move(port));
    shapes_the_plan.push_back(false);
  }

  // Empty unless the tensor is a constant or has been computed.
  Value value_of(std::int64_t index, Values& values) const {
    const Table& record = tensor(index);
    if (values[index]) return values[index];
    require(!record.table(kSparsity), "tensor \"{}\" is sparse, which is not supported",
            record.bytes(kName));
    const Table& buffer = entry(buffers_, record.scalar<std::uint32_t>(kBuffer), "buffer");
    std::string_view data = buffer.bytes(kData);
    if (const auto offset = buffer.scalar<std::uint64_t>(kOffset); offset > 1) {
      data = file_->bytes().substr(std::min<std::uint64_t>(offset, file_->bytes().size()),
                                   buffer.scalar<std::uint64_t>(kSize));
    }
    const TensorInfo info = info_of(record);
    if (!data.empty() || info.count() == 0) values[index] = constant_in(file_, data, info);
    return values[index];
  }

  // After a `failure`, a missing input is its consequence and no news.
  void add_operator(const Table& record, const std::string& name, const std::string& type,
                    bool failure, Values& values) const {
    const auto found = translators().find(type);
    require(found != translators().end(), "the operator is not supported");
    const Translator& translator = found->second;
    Operator op{{}, {}, record.table(kOptions)};
    for (const std::int32_t index : record.list<std::int32_t>(kInputs)) {
      op.inputs.push_back(index < 0 ? Value{} : value_of(index, values));
      if (index < 0 || op.inputs.back()) continue;
      require(failure, "nothing before it gives its input \"{}\"", tensor(index).bytes(kName));
      return;
    }
    const std::vector<std::int32_t> outputs = record.list<std::int32_t>(kOutputs);
    for (const std::int32_t index : outputs) op.outputs.push_back(info_of(tensor(index)));

    const bool on_codes = translator.moves_codes && shares_codes(op);
    require(type != "CAST" || (!op.input(0).info().quantization && !op.outputs[0].quantization),
            "a cast of quantised codes is not supported");
    // Weights are dequantised here, once, and not each time that the layer is built.
    Values arguments = std::exchange(op.inputs, {});
    for (Value& argument : arguments) {
      if (!on_codes && argument.constant() != nullptr) argument = reals_of(argument);
    }
    const auto build = [file = file_, &translator, op, on_codes](const Values& given) {
      const Operator bound{given, op.outputs, op.options};
      return on_codes ? translator.translate(bound) : translate_in_reals(translator, bound);
    };
    const Values results = add_layer({build, name, type}, arguments);
    require(results.size() == outputs.size(), "it has {} outputs; expected {}", outputs.size(),
            results.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) values[outputs[i]] = results[i];
  }

  std::shared_ptr<const MappedFile> file_;
  Table subgraph_;
  std::vector<Table> codes_;
  std::vector<Table> buffers_;
  std::vector<Table> tensors_;
};

}  // namespace
}  // namespace weft::tflite

std::shared_ptr<const weft::ModelFile> weft::read_tflite(
    const std::shared_ptr<const MappedFile>& file) {
  return std::make_shared<const tflite::TfliteFile>(file);
}
