// Which kernel does a move.
#pragma once

#include "kernels_cl/copy/forms.hpp"
#include "kernels_cl/copy/table.hpp"

namespace weft::opencl {

struct Job {
  CopyForm form;
  TableMove entry;
};

struct Jobs {
  std::vector<Job> list;
  std::int64_t alignment;  // What they need of each buffer's offset.
};

// Jobs that access no more than `widest` bytes at once.
Jobs plan_jobs(std::vector<Move> moves, std::int64_t widest = 16);

}  // namespace weft::opencl
