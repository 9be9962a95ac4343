// The host's side of team.cl.
#pragma once

#include <algorithm>
#include <bit>

#include <weft/opencl_kernel.hpp>

#include "compute/arithmetic.hpp"
#include "kernels_cl/narrow.hpp"

namespace weft::opencl {

struct Teams {
  static constexpr std::int64_t kPerMember = 8;  // HELD of team.cl.
  static constexpr std::int64_t kUsualGroup = 256;
  static constexpr std::int64_t kMaxGroup = 1024;  // MAX_GROUP of team.cl.
  static constexpr std::int64_t kMaxColumns = 16;  // A memory transaction of floats.

  std::uint32_t size;
  std::uint32_t group;

  // Enough members for a slice of `length`, while `inner` adjacent slices still fill a transaction.
  Teams(std::int64_t length, std::int64_t inner, const Device& device, const Kernel& kernel) {
    const std::int64_t members = device.info().is_cpu ? 1 : ceil_div(length, kPerMember);
    const std::uint32_t columns = std::bit_floor(narrow(std::min(inner, kMaxColumns)));
    const std::int64_t wanted = members * columns > kUsualGroup ? kMaxGroup : kUsualGroup;
    group = std::bit_floor(narrow(std::min(wanted, kernel.max_group())));
    size = std::min(std::bit_ceil(narrow(members)), std::max(group / columns, 1U));
  }

  Grid grid(std::int64_t teams) const { return Grid::linear(teams * size, group); }
};

}  // namespace weft::opencl
