#include "kernels_cl/detection/ranking.hpp"

#include <algorithm>

#include "box_storage.cl.hpp"
#include "compute/arithmetic.hpp"
#include "detection_rows.cl.hpp"
#include "kernels_cl/detection/engines.hpp"
#include "kernels_cl/items.hpp"
#include "ranking.cl.hpp"
#include "suppression.cl.hpp"
#include "top_k.cl.hpp"

namespace weft::opencl {
namespace {

// A chunk gives a group enough to do, and passes on only a small part of its keys.
std::int32_t chunk_for(std::int64_t length, std::int64_t k) {
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(std::max<std::int64_t>(8192, 8 * k), 1,
                                                            std::max<std::int64_t>(length, 1)));
}

}  // namespace

Program ranking_program(const detection::KeyCoding& coding) {
  if (coding.bytes == 8) return Program({kRankingCl, kTopKCl}).define("KEY", "long");
  return with_storage_types({kBoxStorageCl, kRankingCl, kTopKCl, kSuppressionCl, kDetectionRowsCl})
      .define("KEY", "int");
}

Grid group_each(const Device& device, const Kernel& kernel, std::int64_t count) {
  const std::int64_t group =
      device.info().is_cpu ? 1 : std::min<std::int64_t>(512, kernel.max_group());
  return Grid::linear(count * group, group);
}

EntryLists::EntryLists(const Device& device, const detection::KeyCoding& coding, std::int64_t lists,
                       std::int64_t slots, detection::ScratchLayout& layout)
    : clear_(device, ranking_program(coding), "clear_sizes"),
      merge_(device, ranking_program(coding), "merge_runs"),
      lists_(static_cast<std::int32_t>(lists)),
      slots_(static_cast<std::int32_t>(slots)),
      // Wide merges search more but launch less, which suits a device with work-items to spare.
      fan_(device.info().shares_host_memory ? 4 : 32),
      sizes_(layout.reserve((lists + 1) * sizeof(std::int32_t))) {
  const std::int64_t entry_bytes = coding.bytes == 8 ? 16 : 8;
  for (std::ptrdiff_t& entries : entries_) entries = layout.reserve(lists * slots * entry_bytes);
}

void EntryLists::clear(const Invocation& call) {
  clear_.launch(call, item_each(clear_, lists_), sizes(call), lists_);
}

Buffer EntryLists::sort(const Invocation& call, std::int32_t k) {
  Buffer from = call.scratch + entries_[0];
  Buffer to = call.scratch + entries_[1];
  for (std::int32_t run = 1; run < slots_;) {
    const auto merged = static_cast<std::int32_t>(std::min<std::int64_t>(run * fan_, slots_));
    merge_.launch(call, item_each(merge_, std::int64_t{lists_} * slots_), from, to, sizes(call),
                  lists_, slots_, run, merged, k);
    std::swap(from, to);
    run = merged;
  }
  return from;
}

Ranking::Ranking(const Device& device, const detection::Lists& lists, std::int64_t k,
                 std::int64_t floor, detection::ScratchLayout& layout)
    : lists_(lists),
      floor_(floor),
      k_(static_cast<std::int32_t>(k)),
      chunk_(chunk_for(lists.length, k)),
      chunks_(static_cast<std::int32_t>(ceil_div(lists.length, chunk_))),
      found_(device, lists.coding, k == 0 ? 0 : lists.outer * lists.inner, chunks_ * k, layout),
      shortlist_(device, ranking_program(lists.coding), "shortlist"),
      grid_(group_each(device, shortlist_, std::int64_t{found_.lists()} * chunks_)) {}

Buffer Ranking::run(const Invocation& call, Buffer source, const Buffer* counts) {
  found_.clear(call);
  shortlist_.launch(call, grid_, source, counts != nullptr ? *counts : call.scratch,
                    std::int32_t{counts != nullptr}, found_.entries(call), found_.sizes(call),
                    lists_, floor_, k_, chunk_, chunks_, found_.slots());
  return found_.sort(call, k_);
}

}  // namespace weft::opencl
