// The numbers that the kernels of mma_window.cl need for each column, in 32 bits each.
#pragma once

#include "kernels_cl/dense/members.hpp"

namespace weft::opencl::dense {

// Holds an entry for each column.
using TableLine = std::vector<std::uint32_t>;

// The bias; for codes, with what makes up for x's zero point, and then the factors.
std::vector<TableLine> epilogue_lines(const Member& member);

// The `TablePanel`s, in whole tiles for each group of the first.
std::vector<std::uint32_t> window_table(const Member& first, const std::optional<Member>& depthwise,
                                        const MmaTile& tile);

}  // namespace weft::opencl::dense
