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

// Measured on an H100: more bytes in flight per work-item only scatter the writes.
std::int64_t CopyForm::depth() const {
  constexpr std::int64_t kBytesInFlight = 16;
  return kBytesInFlight /
         static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(ways > 1 ? ways * kWord : unit));
}

// It takes at most 17 KiB of local memory.
std::int64_t CopyForm::side() const { return unit == 8 ? 32 : 64; }

std::string CopyForm::name() const {
  static constexpr std::array kNames = {"units", "interleaves", "de-interleaves", "transposes"};
  return message("copy by {} of {} bytes", kNames.at(static_cast<std::size_t>(kind)), unit);
}

Program CopyForm::program() const {
  static constexpr std::array kUnits = {"uchar", "ushort", "uint", "uint2", "uint4"};
  const char* type = kUnits.at(std::countr_zero<std::uint64_t>(unit));
  if (kind == Kind::TRANSPOSE) {
    return Program{kMoveTableCl, kCopyTransposedCl}.define("UNIT", type).define("SIDE", side());
  }
  return Program{kMoveTableCl, kind == Kind::UNITS ? kCopyUnitsCl : kCopyInterleavedCl, kCopyCl}
      .define("UNIT", type)
      .define("DEPTH", depth())
      .define("WAYS", ways)
      .define("MASKED", masked ? 1 : 0)
      .define("FOLDED", folded ? 1 : 0)
      .define("FROM_PLANES", kind == Kind::INTERLEAVE ? 1 : 0);
}

}  // namespace weft::opencl
