#include "kernels_cl/copy/forms.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "compute/message.hpp"
#include "copy.cl.hpp"
#include "copy_gathered.cl.hpp"
#include "copy_interleaved.cl.hpp"
#include "copy_transposed.cl.hpp"
#include "copy_units.cl.hpp"
#include "move_table.cl.hpp"

namespace weft::opencl {
namespace {

// Measured on an H100: more bytes in flight per work-item only scatter the writes.
constexpr std::int64_t kBytesInFlight = 16;
// Measured on an H200: a gather that does less spends its time on finding its sources.
constexpr std::int64_t kGatheredBytes = 64;
// Measured on an H100. Each load in flight takes a register, however narrow it is.
constexpr std::int64_t kGatherLoadsInFlight = 32;

const char* type_of(std::int64_t bytes) {
  static constexpr std::array kTypes = {"uchar", "ushort", "uint", "uint2", "uint4"};
  return kTypes.at(std::countr_zero<std::uint64_t>(bytes));
}

}  // namespace

std::int64_t CopyForm::depth() const {
  if (kind == Kind::GATHER) return kGatheredBytes / word();
  return kBytesInFlight /
         static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(ways > 1 ? ways * kWord : unit));
}

// Measured on an H100, where the registers of gathers leave room for few large groups.
std::int64_t CopyForm::group() const { return kind == Kind::GATHER ? 128 : 256; }

std::string CopyForm::name() const {
  static constexpr std::array kNames = {"units", "gathers", "interleaves", "de-interleaves",
                                        "transposes"};
  return message("copy by {} of {} bytes", kNames.at(static_cast<std::size_t>(kind)), unit);
}

Program CopyForm::program() const {
  if (kind == Kind::TRANSPOSE) {
    return Program{kMoveTableCl, kCopyTransposedCl}
        .define("WORD", type_of(word()))
        .define("LANES", lanes)
        .define("WIDTH", width)
        .define("HEIGHT", height);
  }
  if (kind == Kind::GATHER) {
    return Program{kMoveTableCl, kCopyGatheredCl}
        .define("UNIT", type_of(unit))
        .define("WORD", type_of(word()))
        .define("LANES", lanes)
        .define("DEPTH", depth())
        .define("BATCH", std::min(depth(), kGatherLoadsInFlight / lanes))
        .define("MASKED", masked ? 1 : 0)
        .define("FOLDED", folded ? 1 : 0);
  }
  return Program{kMoveTableCl, kind == Kind::UNITS ? kCopyUnitsCl : kCopyInterleavedCl, kCopyCl}
      .define("UNIT", type_of(unit))
      .define("DEPTH", depth())
      .define("WAYS", ways)
      .define("MASKED", masked ? 1 : 0)
      .define("FROM_PLANES", kind == Kind::INTERLEAVE ? 1 : 0);
}

}  // namespace weft::opencl
