#include <algorithm>
#include <cmath>

#include <weft/quantize.hpp>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/inspect/json_string.hpp"
#include "graph/inspect/table.hpp"

namespace weft {
namespace {

std::string percentage(const std::optional<double>& error) {
  return error ? message("{:.2f}%", 100 * *error) : "";
}

std::string range_of(const Quantization& codes) {
  const auto real = [&](int code) {
    return codes.scale() * static_cast<float>(code - codes.zero_point());
  };
  return codes ? message("{:.3g} to {:.3g}", real(-128), real(127)) : "";
}

std::string json_number(const std::optional<double>& number) {
  return number && std::isfinite(*number) ? message("{:.6g}", *number) : "null";
}

std::string json_layer(const LayerError& row) {
  const Quantization& codes = row.quantization;
  return message(
      R"(  {{"name": {}, "type": {}, "integer": {}, "scale": {}, "zero_point": {}, "weights_error": {}, "rounding_error": {}, "total_error": {}}})",
      json_string(row.name), json_string(row.type), row.is_integer,
      codes ? message("{}", codes.scale()) : "null",
      codes ? std::to_string(codes.zero_point()) : "null", json_number(row.weights),
      json_number(row.rounding), json_number(row.total));
}

std::string json_output(const LayerError& row) {
  return message(R"(  {{"name": {}, "total_error": {}}})", json_string(row.name),
                 json_number(row.total));
}

std::string json_list(const std::vector<LayerError>& rows,
                      std::string (*json_of)(const LayerError&)) {
  std::vector<std::string> lines(rows.size());
  std::ranges::transform(rows, lines.begin(), json_of);
  return "[\n" + join(lines, ",\n") + "\n]";
}

}  // namespace

std::string to_string(const QuantizedGraph& quantized) {
  std::vector<std::vector<std::string>> rows{
      {"node", "operator", "runs in", "range", "weights", "rounding", "total"}};
  for (const LayerError& row : quantized.layers) {
    const char* arithmetic = row.is_integer ? "i8" : "f32";
    rows.push_back({row.name, row.type, row.type == "input" ? "" : arithmetic,
                    range_of(row.quantization), percentage(row.weights), percentage(row.rounding),
                    percentage(row.total)});
  }
  for (const LayerError& row : quantized.outputs) {
    rows.push_back({row.name, row.type, "", "", "", "", percentage(row.total)});
  }
  return format_table(std::move(rows));
}

std::string to_json(const QuantizedGraph& quantized) {
  return message("{{\"layers\": {}, \"outputs\": {}}}\n", json_list(quantized.layers, json_layer),
                 json_list(quantized.outputs, json_output));
}

}  // namespace weft
