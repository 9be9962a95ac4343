#include "graph/import/tflite/contents.hpp"

#include <algorithm>
#include <map>

#include "compute/addressable.hpp"
#include "graph/import/model_file.hpp"
#include "graph/import/tflite/builtin_names.hpp"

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
  kIsVariable = 5,
  kSparsity = 6,
  kShapeSignature = 7,
  kExternalBuffer = 10
};
enum QuantizationField { kScales = 2, kZeroPoints = 3, kDetails = 5, kQuantizedAxis = 6 };
enum OperatorField {
  kCodeIndex = 0,
  kInputs = 1,
  kOutputs = 2,
  kOptions = 4,
  kCustomOptions = 5,
  kLaterOptions = 12
};
enum CodeField { kShortCode = 0, kCustomName = 1, kCode = 3 };
enum BufferField { kData = 0, kOffset = 1, kSize = 2 };

// Element types that Weft holds in another form.
constexpr int kComplex64 = 8;
constexpr int kInt4 = 17;

DataType type_of(const Table& tensor) {
  using enum DataType;
  static const std::map<int, DataType> kTypes{{0, F32},  {1, F16},    {2, I32},  {3, U8},
                                              {4, I64},  {6, BOOL},   {7, I16},  {kComplex64, F32},
                                              {9, I8},   {10, F64},   {12, U64}, {15, U32},
                                              {16, U16}, {kInt4, I8}, {18, BF16}};
  const int code = tensor.scalar<std::uint8_t>(kType);
  require(kTypes.contains(code), "tensor \"{}\" has element type {}, which is not supported",
          tensor.bytes(kName), code);
  return kTypes.at(code);
}

Shape shape_in(const Table& tensor, int field) {
  Shape shape;
  for (const std::int32_t extent : tensor.list<std::int32_t>(field)) shape.push_back(extent);
  return shape;
}

// A scale of zero is how older converters say that there is none.
Quantization quantization_of(const Table& tensor) {
  const Table codes = tensor.table(kQuantization);
  require(!codes.table(kDetails),
          "tensor \"{}\" has block-wise or custom quantisation, which is not supported",
          tensor.bytes(kName));
  const std::vector<float> scales = codes.list<float>(kScales);
  if (scales.empty() || scales == std::vector{0.0F} || is_float(type_of(tensor))) return {};
  const std::vector<std::int64_t> listed = codes.list<std::int64_t>(kZeroPoints);
  std::vector<std::int32_t> zero_points(listed.begin(), listed.end());
  if (listed.size() < 2) zero_points.resize(scales.size(), listed.empty() ? 0 : zero_points[0]);
  // Converters have given a bias its weights' axis.
  const bool is_vector = shape_in(tensor, kShape).rank() == 1;
  return {scales, zero_points, is_vector ? 0 : codes.scalar<std::int32_t>(kQuantizedAxis)};
}

std::string operator_name(const Table& code) {
  const auto number = std::max<std::int64_t>(code.scalar<std::uint8_t>(kShortCode),
                                             code.scalar<std::int32_t>(kCode));
  if (number == kCompositeCode) return "STABLEHLO_COMPOSITE";
  if (number >= std::ssize(kBuiltinNames)) return message("operator {}", number);
  const std::string_view name =
      kBuiltinNames[number] == "CUSTOM" ? code.bytes(kCustomName) : kBuiltinNames[number];
  spend_on_copy(name.size());
  return std::string(name);
}

// A byte holds two, the first in its low half.
Tensor unpack_int4(std::string_view bytes, const TensorInfo& info) {
  require(bytes.size() == (info.bytes() + 1) / 2, "it has {} bytes for {} values of 4 bits",
          bytes.size(), info.count());
  Tensor codes(info);
  std::size_t at = 0;
  for (std::int8_t& code : codes.elements<std::int8_t>()) {
    const int half = static_cast<unsigned char>(bytes[at / 2]) >> (at % 2 * 4) & 15;
    code = static_cast<std::int8_t>(half < 8 ? half : half - 16);
    ++at;
  }
  return codes;
}

}  // namespace

Contents::Contents(std::shared_ptr<const MappedFile> file, std::int64_t subgraph)
    : file_(std::move(file)) {
  const Table model = Table::root_of(file_->bytes());
  subgraph_ = entry(model.tables(kSubgraphs), subgraph, "subgraph");
  codes_ = model.tables(kOperatorCodes);
  buffers_ = model.tables(kBuffers);
  tensors_ = subgraph_.tables(kTensors);
}

std::vector<std::int32_t> Contents::inputs() const {
  return subgraph_.list<std::int32_t>(kGraphInputs);
}

std::vector<std::int32_t> Contents::outputs() const {
  return subgraph_.list<std::int32_t>(kGraphOutputs);
}

std::vector<OperatorRecord> Contents::operators() const {
  std::vector<OperatorRecord> records;
  for (const Table& op : subgraph_.tables(kOperators)) {
    spend_on_copy(sizeof(OperatorRecord));
    records.push_back(
        {operator_name(entry(codes_, op.scalar<std::uint32_t>(kCodeIndex), "operator code")),
         op.list<std::int32_t>(kInputs), op.list<std::int32_t>(kOutputs),
         op.table(op.table(kOptions) ? kOptions : kLaterOptions), op.bytes(kCustomOptions)});
  }
  return records;
}

std::string Contents::name(std::int64_t tensor) const {
  const std::string_view given = entry(tensors_, tensor, "tensor").bytes(kName);
  spend_on_copy(given.size());
  return given.empty() ? message("tensor_{}", tensor) : std::string(given);
}

TensorRecord Contents::tensor(std::int64_t index) const {
  const Table& record = entry(tensors_, index, "tensor");
  spend_on_copy(sizeof(TensorRecord));
  const bool is_complex = record.scalar<std::uint8_t>(kType) == kComplex64;
  Shape shape = shape_in(record, kShape);
  Shape signature = shape_in(record, kShapeSignature);
  if (signature.rank() != shape.rank()) signature = shape;
  if (is_complex) {
    shape.push_back(2);
    signature.push_back(2);
  }
  return {name(index),
          {type_of(record), shape, quantization_of(record)},
          signature,
          is_complex,
          record.scalar<std::uint8_t>(kIsVariable) != 0};
}

// A buffer lies in the table, or else after it in the file.
std::string_view Contents::buffer(std::int64_t index) const {
  const Table& record = entry(buffers_, index, "buffer");
  const auto offset = record.scalar<std::uint64_t>(kOffset);
  if (offset <= 1) return record.bytes(kData);
  require(offset <= file_->bytes().size(), "the TFLite file is cut off before buffer {}", index);
  return file_->bytes().substr(offset, addressable(record.scalar<std::uint64_t>(kSize)));
}

Tensor Contents::constant(std::int64_t index) const {
  const Table& record = entry(tensors_, index, "tensor");
  require(!record.table(kSparsity) && record.scalar<std::uint32_t>(kExternalBuffer) == 0,
          "tensor \"{}\" is sparse or lies in another file, which is not supported", name(index));
  const TensorInfo info = tensor(index).info;
  const std::string_view bytes = buffer(record.scalar<std::uint32_t>(kBuffer));
  if (bytes.empty() && info.count() > 0) return {};
  if (record.scalar<std::uint8_t>(kType) == kInt4) return unpack_int4(bytes, info);
  return constant_in(file_, bytes, info);
}

}  // namespace weft::tflite
