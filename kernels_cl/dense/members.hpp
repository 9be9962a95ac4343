// What the fusions of fusion.hpp share.
#pragma once

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/fusion.hpp"
#include "kernels_cl/dense/mma_schedule.hpp"
#include "kernels_cl/upload.hpp"

namespace weft::opencl::dense {

// Gives its signature the layouts that the kernels need.
Problem settled_problem(Member& member);

// The member's problem, if it is a plain 2-D convolution with constant weights and bias, and no
// residual. Codes must keep their type, and have symmetric weights.
std::optional<Problem> plain_problem(Member member);

// The problem of a member whose result stays within the launch. Settles the layout of its `x`.
Problem first_problem(Member member, Operand& x);

// Its time alone, if it runs on matrix units and those pass their trial.
std::optional<MmaEstimate> estimate_alone(const Problem& problem, const Device& device);

// For a product that takes the convolution's inputs, and also does `sequel` as it stores.
Selection fused_selection(const Problem& problem, const MmaSchedule& schedule,
                          std::string_view sequel, Signature signature, const Device& device);

// Keeps the strides of an image if its channels are adjacent, and its pixels lie one multiple of
// `alignment` apart. Otherwise asks for dense, innermost channels. Gives that distance.
std::int32_t settle_pixels(TensorInfo& image, std::int64_t alignment = 1);

// Throws unless the kernel can have this many items in a group.
Kernel kernel_for_group(const Device& device, const Program& program, const char* name, int items);

}  // namespace weft::opencl::dense
