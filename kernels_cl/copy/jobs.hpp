// Which kernel does a move, and how its work-items share the loops.
#pragma once

#include <string>

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/copy/table.hpp"

namespace weft::opencl {

struct Job {
  std::string kernel;
  bool item_is_group;  // Otherwise an item is one work-item.
  TableMove entry;
};

// The program that has every job's kernel.
Program copy_program();

// The widest unit, up to 16 bytes, in which all of `moves` can go between aligned buffers.
std::int64_t widest_unit(const std::vector<Move>& moves);

// Jobs that do `moves` in units of this size.
std::vector<Job> plan_jobs(std::vector<Move> moves, std::int64_t unit);

}  // namespace weft::opencl
