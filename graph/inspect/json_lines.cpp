#include <cmath>
#include <mutex>
#include <ostream>

#include <weft/debug.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "graph/inspect/json_string.hpp"

namespace weft {
namespace {

// Wide enough for every element type to compare exactly.
long double exact_number(const std::byte* element, DataType type) {
  if (type == DataType::I64) return *reinterpret_cast<const std::int64_t*>(element);
  if (type == DataType::U64) return *reinterpret_cast<const std::uint64_t*>(element);
  return load_number(element, type);
}

// The shortest text that reads back as the same element.
std::string json_number(long double number, DataType type) {
  if (std::isnan(number)) return "\"NaN\"";
  if (std::isinf(number)) return number > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  if (!is_float(type)) return message("{:.0f}", number);
  if (number == 0 && std::signbit(number)) return "-0.0";
  if (type == DataType::F64) return message("{}", static_cast<double>(number));
  return message("{}", static_cast<float>(number));
}

// Appends the elements from `index` on, as arrays nested from `axis` inwards.
void append_data(std::string& line, const TensorView& tensor, Dims& index, int axis) {
  const DataType type = tensor.info.type;
  if (axis == tensor.info.rank()) {
    line += json_number(exact_number(address_of(tensor, index), type), type);
    return;
  }
  line += '[';
  for (index[axis] = 0; index[axis] < tensor.info.shape[axis]; ++index[axis]) {
    if (index[axis] > 0) line += ", ";
    append_data(line, tensor, index, axis + 1);
  }
  line += ']';
}

// Both are NaN if any element is, and null if there is none.
std::string extremes(const TensorView& tensor) {
  if (tensor.info.count() == 0) return R"("min": null, "max": null)";
  long double least = INFINITY;
  long double most = -INFINITY;
  for_each_index(tensor.info.shape, [&](const Dims& index) {
    const long double number = exact_number(address_of(tensor, index), tensor.info.type);
    if (number < least || std::isnan(number)) least = number;
    if (number > most || std::isnan(number)) most = number;
  });
  return message(R"("min": {}, "max": {})", json_number(least, tensor.info.type),
                 json_number(most, tensor.info.type));
}

}  // namespace

DebugSink json_lines(std::ostream& stream) {
  return [&stream, mutex = std::make_shared<std::mutex>()](const DebugRecord& record) {
    std::string line = message(
        R"({{"layerGuid": {}, "layerName": {}, "outputSlot": {}, "shape": {}, {}, "data": )",
        record.layer_guid, json_string(record.layer_name), record.output_slot,
        record.tensor.info.shape, extremes(record.tensor));
    Dims index = Dims::filled(record.tensor.info.rank(), 0);
    append_data(line, record.tensor, index, 0);
    const std::scoped_lock lock(*mutex);
    stream << line << "}\n" << std::flush;
    require(stream.good(), "cannot write the debug line of \"{}\"", record.layer_name);
  };
}

}  // namespace weft
