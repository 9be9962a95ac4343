#include <array>

#include <weft/data_type.hpp>

namespace weft {

std::string to_string(DataType type) {
  static constexpr std::array kNames = {"f32", "f16", "bf16", "f64", "i8",  "u8",  "i16",
                                        "u16", "i32", "u32",  "i64", "u64", "bool"};
  return kNames.at(static_cast<std::size_t>(type));
}

}  // namespace weft
