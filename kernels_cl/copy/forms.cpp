#include "kernels_cl/copy/forms.hpp"

#include <array>
#include <bit>

#include "compute/message.hpp"
#include "copy.cl.hpp"
#include "copy_interleaved.cl.hpp"
#include "copy_transposed.cl.hpp"
#include "copy_units.cl.hpp"
#include "move_table.cl.hpp"

namespace weft::opencl {
namespace {

// Measured on an H100: more bytes in flight per work-item only scatter the writes.
constexpr std::int64_t kBytesInFlight = 16;

}  // namespace

const char* bits_type(std::int64_t bytes) {
  static constexpr std::array kTypes = {"uchar", "ushort", "uint", "uint2", "uint4"};
  return kTypes.at(std::countr_zero<std::uint64_t>(bytes));
}

std::int64_t CopyForm::depth() const {
  return kBytesInFlight /
         static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(ways > 1 ? ways * kWord : unit));
}

std::string CopyForm::name() const {
  static constexpr std::array kNames = {"units", "interleaves", "de-interleaves", "transposes"};
  return message("copy by {} of {} bytes", kNames.at(static_cast<std::size_t>(kind)), unit);
}

Program CopyForm::program() const {
  if (kind == Kind::TRANSPOSE) {
    return Program{kMoveTableCl, kCopyTransposedCl}
        .define("WORD", bits_type(word()))
        .define("LANES", lanes)
        .define("WIDTH", width)
        .define("HEIGHT", height);
  }
  return Program{kMoveTableCl, kind == Kind::UNITS ? kCopyUnitsCl : kCopyInterleavedCl, kCopyCl}
      .define("UNIT", bits_type(unit))
      .define("DEPTH", depth())
      .define("WAYS", ways)
      .define("FROM_PLANES", kind == Kind::INTERLEAVE ? 1 : 0);
}

}  // namespace weft::opencl
