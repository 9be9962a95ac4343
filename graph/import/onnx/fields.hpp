// Reading protobuf fields with the checks that protozero leaves to its caller.
#pragma once

#include <protozero/pbf_reader.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "compute/message.hpp"

namespace weft::onnx {

class Fields {
 public:
  explicit Fields(std::string_view bytes) : reader_(bytes.data(), bytes.size()) {}

  // Moves to the next field, past the present one if that was not read.
  bool next() {
    if (unread_) reader_.skip();
    return unread_ = reader_.next();
  }
  unsigned number() const { return reader_.tag(); }

  std::int64_t integer() { return as(Wire::varint).get_int64(); }
  float real() { return as(Wire::fixed32).get_float(); }
  std::string_view bytes() {
    const protozero::data_view view = as(Wire::length_delimited).get_view();
    return {view.data(), view.size()};
  }
  std::string text() { return std::string(bytes()); }

  // A repeated field comes packed, or one element at a time.
  void append_to(std::vector<std::int64_t>& list) {
    if (!is_packed()) return list.push_back(integer());
    for (const std::int64_t value : as(Wire::length_delimited).get_packed_int64())
      list.push_back(value);
  }
  void append_to(std::vector<float>& list) {
    if (!is_packed()) return list.push_back(real());
    for (const float value : as(Wire::length_delimited).get_packed_float()) list.push_back(value);
  }
  void append_to(std::vector<double>& list) {
    if (!is_packed()) return list.push_back(as(Wire::fixed64).get_double());
    for (const double value : as(Wire::length_delimited).get_packed_double()) list.push_back(value);
  }

 private:
  using Wire = protozero::pbf_wire_type;

  bool is_packed() const { return reader_.wire_type() == Wire::length_delimited; }
  protozero::pbf_reader& as(Wire expected) {
    require(reader_.wire_type() == expected,
            "it is not an ONNX file: field {} has the wrong encoding", number());
    unread_ = false;
    return reader_;
  }

  protozero::pbf_reader reader_;
  bool unread_ = false;
};

// Of a field that is not repeated, the last occurrence counts.
template <class T>
std::optional<T> last_field(std::string_view bytes, unsigned number, T (Fields::*read)()) {
  std::optional<T> found;
  for (Fields field(bytes); field.next();) {
    if (field.number() == number) found = (field.*read)();
  }
  return found;
}

// A string or a message; empty if it is absent.
inline std::string_view part(std::string_view bytes, unsigned number) {
  return last_field(bytes, number, &Fields::bytes).value_or("");
}

}  // namespace weft::onnx
