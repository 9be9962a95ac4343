// The host's side of ranking.cl.
#pragma once

#include <weft/opencl_kernel.hpp>

#include "compute/detection/plans.hpp"
#include "compute/detection/sequence.hpp"

namespace weft::opencl {

// The program of top-k and suppression, for keys of elements like these.
Program ranking_program(const detection::KeyCoding& coding);

// A group for each of `count` things that its work-items share. On a CPU that is one work-item.
Grid group_each(const Device& device, const Kernel& kernel, std::int64_t count);

// Lists of entries in scratch, each with a size and room for `slots`.
class EntryLists {
 public:
  // With a spare size after the last list's.
  EntryLists(const Device& device, const detection::KeyCoding& coding, std::int64_t lists,
             std::int64_t slots, detection::ScratchLayout& layout);

  std::int32_t lists() const { return lists_; }
  std::int32_t slots() const { return slots_; }
  Buffer sizes(const Invocation& call) const { return call.scratch + sizes_; }
  // Where entries are appended.
  Buffer entries(const Invocation& call) const { return call.scratch + entries_[0]; }

  void clear(const Invocation& call);
  // Gives the lists with their `k` best entries in front, in order.
  Buffer sort(const Invocation& call, std::int32_t k);

 private:
  Kernel clear_;
  Kernel merge_;
  std::int32_t lists_;
  std::int32_t slots_;
  std::int64_t fan_;
  std::ptrdiff_t sizes_;
  std::ptrdiff_t entries_[2];
};

// Finds the `k` best keys of each list, among those of at least `floor`.
class Ranking {
 public:
  Ranking(const Device& device, const detection::Lists& lists, std::int64_t k, std::int64_t floor,
          detection::ScratchLayout& layout);

  // Gives the sorted entries. `counts`, if any, cuts the lists of each outer index short.
  Buffer run(const Invocation& call, Buffer source, const Buffer* counts);
  // A list's size may exceed `k`.
  const EntryLists& found() const { return found_; }

 private:
  detection::Lists lists_;
  std::int64_t floor_;
  std::int32_t k_;
  std::int32_t chunk_;
  std::int32_t chunks_;
  EntryLists found_;
  Kernel shortlist_;
  Grid grid_;
};

}  // namespace weft::opencl
