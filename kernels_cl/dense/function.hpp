#pragma once

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/mma_schedule.hpp"
#include "kernels_cl/dense/schedule.hpp"

namespace weft::opencl::dense {

// The function for a schedule. It is null if the built kernel cannot have as many items in a group
// as the tile needs.
std::unique_ptr<IFunction> make_product(const Problem& problem, const Schedule& schedule,
                                        const Operand& weights, const Device& device);
std::unique_ptr<IFunction> make_product(const Problem& problem, const MmaSchedule& schedule,
                                        const Operand& weights, const Device& device);

}  // namespace weft::opencl::dense
