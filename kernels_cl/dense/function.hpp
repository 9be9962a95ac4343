#pragma once

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/mma_schedule.hpp"
#include "kernels_cl/dense/schedule.hpp"

namespace weft::opencl::dense {

// The function for a schedule. It is null if the built kernel cannot have as many items in a group
// as the tile needs, or if matrix units cannot take the values of the weights.
std::unique_ptr<IFunction> make_product(const Problem& problem, const Schedule& schedule,
                                        const Operand& weights, const Device& device);
std::unique_ptr<IFunction> make_product(const Problem& problem, const MmaSchedule& schedule,
                                        const Operand& weights, const Device& device);

// What all forms share, with vectors of `lanes` columns, and then `form`.
Program product_program(const Problem& problem, int lanes, std::string_view form);

// Passes a `cl_mem` without an offset.
struct Handle {
  void* memory;
};

// Gives the buffer's handle, and sets `start` to its offset in elements.
inline Handle open(const Buffer& buffer, std::size_t element_bytes, std::int64_t& start) {
  start = buffer.offset / static_cast<std::int64_t>(element_bytes);
  return {buffer.base};
}

}  // namespace weft::opencl::dense
