#include <cmath>
#include <concepts>
#include <mutex>
#include <ostream>

#include <weft/debug.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "graph/inspect/json_string.hpp"

namespace weft {
namespace {

// Calls `use` with a type that holds every element of `type` exactly.
std::string with_exact_type(DataType type, const auto& use) {
  if (type == DataType::I64) return use(std::int64_t{});
  if (type == DataType::U64) return use(std::uint64_t{});
  return use(0.0);
}

template <class Exact>
Exact exact_number(const TensorView& tensor, const Dims& index) {
  const std::byte* element = address_of(tensor, index);
  if constexpr (std::is_integral_v<Exact>) return *reinterpret_cast<const Exact*>(element);
  return load_number(element, tensor.info.type);
}

// The shortest text that reads back as the same element.
std::string json_number(double number, DataType type) {
  if (std::isnan(number)) return "\"NaN\"";
  if (std::isinf(number)) return number > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  if (!is_float(type)) return message("{:.0f}", number);
  if (number == 0 && std::signbit(number)) return "-0.0";
  if (type == DataType::F64) return message("{}", number);
  return message("{}", static_cast<float>(number));
}

std::string json_number(std::integral auto number, DataType /*type*/) {
  return message("{}", number);
}

// Appends the elements from `index` on, as arrays nested from `axis` inwards.
void append_data(std::string& line, const TensorView& tensor, Dims& index, int axis) {
  const DataType type = tensor.info.type;
  if (axis == tensor.info.rank()) {
    line += with_exact_type(type, [&]<class Exact>(Exact /*zero*/) {
      return json_number(exact_number<Exact>(tensor, index), type);
    });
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
  const DataType type = tensor.info.type;
  return with_exact_type(type, [&]<class Exact>(Exact /*zero*/) {
    auto least = exact_number<Exact>(tensor, Dims::filled(tensor.info.rank(), 0));
    Exact most = least;
    for_each_index(tensor.info.shape, [&](const Dims& index) {
      const auto number = exact_number<Exact>(tensor, index);
      if (number < least || std::isnan(number)) least = number;
      if (number > most || std::isnan(number)) most = number;
    });
    return message(R"("min": {}, "max": {})", json_number(least, type), json_number(most, type));
  });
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
