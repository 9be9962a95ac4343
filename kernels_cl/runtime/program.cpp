#include <array>
#include <bit>

#include <weft/opencl_kernel.hpp>

#include "common.cl.hpp"
#include "compute/message.hpp"

namespace weft::opencl {

Program::Program(std::initializer_list<std::string_view> sources) {
  for (const std::string_view source : sources) sources_.append(source).push_back('\n');
}

Program& Program::define(std::string_view name, std::string_view text) {
  definitions_ += message("#define {} {}\n", name, text);
  return *this;
}

Program& Program::define(std::string_view name, std::int64_t value) {
  return define(name, std::to_string(value));
}

Program& Program::define_storage(std::string_view name, DataType type) {
  // In the order of `DataType`. The 16-bit floats are stored as bits, which needs no extension.
  static constexpr std::array kTypes = {"float", "ushort", "ushort", "double", "char",
                                        "uchar", "short",  "ushort", "int",    "uint",
                                        "long",  "ulong",  "uchar"};
  const char* stored = kTypes.at(static_cast<std::size_t>(type));
  std::string load = "convert_float((p)[i])";
  std::string store = is_float(type) ? "((p)[i] = (value))"
                                     : message("((p)[i] = convert_{}_sat_rte(value))", stored);
  if (type == DataType::F16) {
    load = "vload_half(i, (const __global half*)(p))";
    store = "vstore_half_rte(value, i, (__global half*)(p))";
  } else if (type == DataType::BF16) {
    load = "as_float((uint)(p)[i] << 16)";
    store = "((p)[i] = to_bfloat16(value))";
  }
  return define(name, stored)
      .define(message("LOAD_{}(p, i)", name), load)
      .define(message("STORE_{}(p, i, value)", name), store);
}

Program& Program::divide_exactly() {
  divides_exactly_ = true;
  return *this;
}

std::string Program::text() const { return definitions_ + std::string(kCommonCl) + sources_; }

std::string float_literal(float value) {
  return message("as_float({:#x}u)", std::bit_cast<std::uint32_t>(value));
}

}  // namespace weft::opencl
