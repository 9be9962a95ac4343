#include "compute/reduce/reduce.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "compute/addressable.hpp"
#include "compute/footprint.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/last_cache.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/reduce/blocks.hpp"

namespace weft::cpu {
namespace {

struct Tile {
  const std::byte* input;
  std::byte* output;
  std::int64_t count;
  std::int64_t width;
  std::int64_t beyond;  // The columns after it.
  InputEnd end;
};

template <class Element>
void scatter(const std::byte* from, const Tile& tile, const ReduceTiling& tiling) {
  for (std::int64_t row = 0; row < tile.count; ++row) {
    Element* to = reinterpret_cast<Element*>(tile.output) + row * tiling.count.output;
    for (std::int64_t column = 0; column < tile.width; ++column, from += sizeof(Element)) {
      std::memcpy(to + column * tiling.width.output, from, sizeof(Element));
    }
  }
}

// A server reports a last cache that is shared among dozens of cores.
Residence residence_of(Range bytes, const Device& device) {
  const std::size_t share = std::min(device.l3_bytes, 16 * device.l2_bytes);
  if (std::cmp_less_equal(bytes.size(), share)) return Residence::CACHE;
  return std::cmp_less_equal(bytes.size(), 2 * share) ? Residence::EITHER : Residence::MEMORY;
}

Caches caches_for(Range bytes, const Device& device) {
  const Residence residence = residence_of(bytes, device);
  return {residence, static_cast<std::int64_t>(device.l1_bytes),
          residence == Residence::CACHE ? fetches_from_last_cache(bytes.size(), device)
                                        : is_zen5_or_later(device),
          device.isa == Isa::AVX2 && std::cmp_greater(bytes.size(), device.l2_bytes)};
}

// Runs the tiles of one tiling.
//
// Scratch is a list of buffers, each for one tile's totals: one per task if tiles have several
// parts, and then a stack for each thread. That holds a buffer for each level of pairwise merging,
// the tile's own, and the two that a block works in.
class TileReducer {
 public:
  TileReducer(const ReduceParameters& parameters, const Reduce& op, const Signature& signature,
              const Device& device, bool alone)
      : parameters_(parameters),
        reducer_(kernels<ReduceKernels>(device.isa).reducer_for(parameters_.recipe)),
        input_bytes_(size_of(signature.inputs[0].type)),
        output_bytes_(size_of(signature.outputs[0].type)),
        tiling_(reduce::make_loop_nest(op, signature), reducer_,
                caches_for(footprint(signature.inputs[0]), device), alone),
        blocks_(parameters_, kernels<ReduceKernels>(device.isa), tiling_),
        buffer_bytes_(buffer_bytes()),
        shared_buffers_(tiling_.parts > 1 ? tiling_.tiles * tiling_.parts : 0),
        stack_buffers_(std::bit_width(static_cast<std::uint64_t>(tiling_.blocks)) + 3),
        sweep_finishes_(tiling_.transposed && reducer_.transposing_finishes &&
                        tiling_.run.extent == parameters.recipe.terms &&
                        tiling_.count.output == 1) {}

  std::int64_t scratch_bytes(int threads) const {
    return (shared_buffers_ + threads * stack_buffers_) * buffer_bytes_;
  }

  void run(const Invocation& call, const InputEnd& end) const {
    const auto buffer = [&](std::int64_t index) {
      return call.scratch.as<std::byte>() + index * buffer_bytes_;
    };
    const std::int64_t parts = tiling_.parts;
    parallel_ranges(call, tiling_.tiles * parts, tiling_.grain, [&](Range tasks, int thread) {
      std::byte* stack = buffer(shared_buffers_ + thread * stack_buffers_);
      for (std::int64_t task = tasks.begin; task < tasks.end; ++task) {
        if (parts == 1) {
          reduce_tile(locate(call, task, end), stack);
        } else {
          const Range blocks = piece_of(tiling_.blocks, parts, task % parts);
          reduce_blocks(locate(call, task / parts, end), blocks, buffer(task),
                        stack + buffer_bytes_);
        }
      }
    });
    for (std::int64_t task = 0; task < shared_buffers_; task += parts) {
      const Tile tile = locate(call, task / parts, end);
      merge_buffers(tile, buffer(task), parts, buffer_bytes_);
      finish(tile, buffer(task), buffer(shared_buffers_));
    }
  }

 private:
  std::int64_t buffer_bytes() const {
    const std::int64_t totals =
        tiling_.count.size * tiling_.width.size * tiling_.fold * tiling_.runs.size;
    std::int64_t each =
        std::max<std::int64_t>({reducer_.total_bytes, reducer_.state_bytes, output_bytes_});
    if (tiling_.by_rows) each = kBytesPerRowTotal;
    return round_up(totals * each, 64) + kTotalsSlack;
  }

  Tile locate(const Invocation& call, std::int64_t index, const InputEnd& end) const {
    const Range columns = tiling_.width.take_piece(index);
    const Range rows = tiling_.count.take_piece(index);
    auto [input, output] = tiling_.around_tiles.offsets_of(index);
    input += rows.begin * tiling_.count.input + columns.begin;
    output += rows.begin * tiling_.count.output + columns.begin * tiling_.width.output;
    return {call.inputs[0].as<std::byte>() + input * input_bytes_,
            call.outputs[0].as<std::byte>() + output * output_bytes_,
            rows.size(),
            columns.size(),
            tiling_.width.extent - columns.end,
            end};
  }

  void reduce_tile(const Tile& tile, std::byte* stack) const {
    reduce_blocks(tile, {0, tiling_.blocks}, sweep_finishes_ ? tile.output : stack,
                  stack + buffer_bytes_);
    if (!sweep_finishes_) finish(tile, stack, stack + buffer_bytes_);
  }

  // Pairwise, so that a float sum's error grows only with the logarithm of the number of blocks.
  void reduce_blocks(const Tile& tile, Range blocks, std::byte* totals, std::byte* stack) const {
    if (blocks.size() == 1) return reduce_block(tile, blocks.begin, totals, stack);
    const std::int64_t middle = blocks.end - blocks.size() / 2;
    reduce_blocks(tile, {blocks.begin, middle}, totals, stack);
    reduce_blocks(tile, {middle, blocks.end}, stack, stack + buffer_bytes_);
    merge_buffers(tile, totals, 2, stack - totals);
  }

  void reduce_block(const Tile& tile, std::int64_t index, std::byte* totals,
                    std::byte* stack) const {
    const Range terms = tiling_.block(index % tiling_.blocks_per_run);
    index /= tiling_.blocks_per_run;
    const Range runs = tiling_.runs.take_piece(index);
    const std::int64_t offset = tiling_.around_runs.offsets_of(index).input +
                                runs.begin * tiling_.runs.input + terms.begin * tiling_.run.input;
    const ReduceBlock block{
        .data = tile.input + offset * input_bytes_,
        .count = tile.count * runs.size(),
        .pitch = tiling_.count.input,
        .width = tile.width,
        .beyond = tile.beyond,
        .length = terms.size(),
        .stride = tiling_.run.input,
        .first = (index * tiling_.runs.extent + runs.begin) * tiling_.run.extent + terms.begin,
        .result_bytes = sweep_finishes_ ? static_cast<int>(output_bytes_) : 0,
        .end = tile.end,
        .streamed = tiling_.streamed,
        .band_rows = tiling_.band_rows,
        .prefetch = tiling_.prefetch};
    blocks_.reduce(block, runs.size(), {totals, stack, stack + buffer_bytes_});
  }

  // Combines `buffers` buffers that lie `distance` bytes apart into the first.
  void merge_buffers(const Tile& tile, std::byte* first, std::int64_t buffers,
                     std::int64_t distance) const {
    const ReduceMerge merge{.totals = first,
                            .width = tile.count * tile.width,
                            .length = buffers,
                            .stride = distance / reducer_.total_bytes};
    reducer_.merge(merge, first);
  }

  void finish(const Tile& tile, const std::byte* totals, std::byte* stack) const {
    const bool adjacent = (tile.width == 1 || tiling_.width.output == 1) &&
                          (tile.count == 1 || tiling_.count.output == tile.width);
    reducer_.finish(parameters_, totals, tile.count * tile.width, adjacent ? tile.output : stack);
    if (adjacent) return;
    switch (output_bytes_) {
      case 1: return scatter<std::uint8_t>(stack, tile, tiling_);
      case 2: return scatter<std::uint16_t>(stack, tile, tiling_);
      case 4: return scatter<std::uint32_t>(stack, tile, tiling_);
      default: return scatter<std::uint64_t>(stack, tile, tiling_);
    }
  }

  const ReduceParameters& parameters_;
  Reducer reducer_;
  std::int64_t input_bytes_;  // Of one element.
  std::int64_t output_bytes_;
  ReduceTiling tiling_;
  BlockReducer blocks_;
  std::int64_t buffer_bytes_;
  std::int64_t shared_buffers_;
  std::int64_t stack_buffers_;
  bool sweep_finishes_;  // Whether a tile is one block, which writes its own results.
};

class ReduceFunction final : public IFunction {
 public:
  ReduceFunction(const Reduce& op, const Signature& signature, const Device& device)
      : parameters_{reduce::make_recipe(op, signature), &logs_},
        footprint_(footprint(signature.inputs[0])),
        alone_(parameters_, op, signature, device, true),
        together_(parameters_, op, signature, device, false) {
    if (const reduce::Recipe& recipe = parameters_.recipe; recipe.multiplies_logs()) {
      logs_ = reduce::make_log_table(signature.inputs[0], signature.outputs[0], recipe.terms);
    }
  }

  // A call may have fewer threads than its scratch was made for.
  std::size_t scratch_bytes(int threads) const override {
    return addressable(std::max(alone_.scratch_bytes(1), together_.scratch_bytes(threads)));
  }

  void run(const Invocation& call) override {
    const TileReducer& tiles = thread_count(call) == 1 ? alone_ : together_;
    tiles.run(call, copy_end(call.inputs[0].as<std::byte>()));
  }

 private:
  InputEnd copy_end(const std::byte* input) {
    const std::int64_t bytes = std::min(footprint_.size(), kLoadReach);
    const std::byte* end = input + footprint_.end;
    std::copy(end - bytes, end, end_copy_ + kLoadReach - bytes);
    return {reinterpret_cast<std::uintptr_t>(end) - std::size_t{kLoadReach}, end_copy_};
  }

  reduce::LogTable logs_{};
  ReduceParameters parameters_;
  Range footprint_;
  TileReducer alone_;
  TileReducer together_;
  std::byte end_copy_[2 * kLoadReach] = {};
};

}  // namespace

template <>
Selection select(const Reduce& op, Signature signature, const Device& device) {
  if (std::string refusal = reduce::refusal_of(op, signature); !refusal.empty()) return {refusal};
  const bool by_rows = reduce::make_loop_nest(op, signature).run.input == 1;
  return {.kernel = by_rows ? "reduce rows" : "reduce columns",
          .signature = std::move(signature),
          .make = [op, device](const Signature& accepted) {
            return std::make_unique<ReduceFunction>(op, accepted, device);
          }};
}

}  // namespace weft::cpu
