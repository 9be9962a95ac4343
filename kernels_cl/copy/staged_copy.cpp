#include "kernels_cl/copy/staged_copy.hpp"

#include <algorithm>

#include "compute/footprint.hpp"
#include "copy_staged.cl.hpp"
#include "kernels_cl/copy/forms.hpp"
#include "kernels_cl/copy/staging.hpp"
#include "kernels_cl/copy/tile_choice.hpp"
#include "kernels_cl/copy/tile_tables.hpp"
#include "kernels_cl/upload.hpp"

namespace weft::opencl {
namespace {

// These are measured on an H100.
constexpr std::int64_t kMaxGroup = 256;
constexpr std::int64_t kWarp = 32;
// So many batches of a kind take turns, which keeps the tiles in flight near each other.
constexpr std::int64_t kTurns = 8;
// A batch takes its share of the remaining tiles, as if each compute unit ran so many work-items.
// The last batches are then short, and all units finish together.
constexpr std::int64_t kItemsPerUnit = 512;

// The tiles of one group. They have one shape, and start equally far into a sector of the output.
struct Batch {
  // More would spread the cost of loading the tables, but a group drifts from its neighbours, and
  // the sectors that they share may leave the cache half written.
  static constexpr std::int64_t kMaxTiles = 12;

  std::int32_t shape;
  std::int32_t count;
  alignas(16) Corner corners[kMaxTiles];
};

Program program_for(std::int64_t unit) {
  return Program{kCopyStagedCl}
      .define("UNIT", bits_type(unit))
      .define("WORD", bits_type(word_bytes(unit)))
      .define("CHUNK", kChunkBytes)
      .define("SECTOR", kSectorBytes)
      .define("ITEM_BYTES", kItemBytes)
      .define("MAX_GROUP", kMaxGroup)
      .define("MAX_TILES", Batch::kMaxTiles);
}

std::vector<Batch> batches_of(const Tiling& tiling, std::int64_t groups_at_once) {
  struct Kind {
    std::optional<std::size_t> open[kTurns];
    std::int64_t tiles = 0;
  };
  std::vector<Kind> kinds(tiling.shapes.size() * kSectorBytes);
  std::vector<Batch> batches;
  std::int64_t left = std::ssize(tiling.tiles);
  for (const auto& [corner, shape] : tiling.tiles) {
    const std::int64_t most = std::min(Batch::kMaxTiles, ceil_div(left--, groups_at_once));
    Kind& kind = kinds[shape * kSectorBytes + (corner.to & (kSectorBytes - 1))];
    std::optional<std::size_t>& open = kind.open[kind.tiles++ % kTurns];
    if (!open || batches[*open].count >= most) {
      open = batches.size();
      batches.emplace_back().shape = shape;
    }
    Batch& batch = batches[*open];
    batch.corners[batch.count++] = corner;
  }
  return batches;
}

// Moves all of one input.
class StagedInput {
 public:
  StagedInput(const Device& device, const std::vector<Line>& lines, const TensorInfo& input,
              std::uint64_t fill)
      : kernel_(device, program_for(size_of(input.type)), "copy"),
        footprint_(footprint(input)),
        fill_(fill) {
    const std::int64_t unit = size_of(input.type);
    const std::int64_t most = std::min(kMaxGroup, kernel_.max_group());
    const Tiling tiling = choose_tiles(lines, unit, most);
    const std::int64_t items = items_for(tiling, unit);
    const std::int64_t group = std::max(items, std::min(round_up(items, kWarp), most));
    TileTables tables;
    for (const TileShape& shape : tiling.shapes) tables.add(shape, unit, group);
    const std::vector<Batch> batches =
        batches_of(tiling, ceil_div(device.info().compute_units * kItemsPerUnit, group));
    chunks_ = upload(tables.chunks, device);
    words_ = upload(tables.words, device);
    batches_ = upload(batches, device);
    grid_ = Grid::linear(std::ssize(batches) * group, group);
  }

  void run(const Invocation& call, Buffer input) {
    kernel_.launch(call, grid_, chunks_.buffer(), words_.buffer(), batches_.buffer(), input,
                   footprint_.begin, footprint_.end, fill_, call.outputs[0]);
  }

 private:
  Kernel kernel_;
  Range footprint_;
  std::uint64_t fill_;
  Memory chunks_;
  Memory words_;
  Memory batches_;
  Grid grid_;
};

class StagedCopy final : public IFunction {
 public:
  StagedCopy(const CopyPlan& plan, Operands inputs, const Device& device) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      inputs_.emplace_back(device, plan.lines[i], inputs[i], plan.fill);
  }

  void run(const Invocation& call) override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) inputs_[i].run(call, call.inputs[i]);
  }

 private:
  std::vector<StagedInput> inputs_;
};

// The bytes that the first loops of `move` write in one piece.
std::int64_t dense_bytes(const Move& move) {
  std::int64_t bytes = move.unit;
  for (const Loop& loop : move.loops) {
    if (loop.to == bytes) bytes *= loop.extent;
  }
  return bytes;
}

}  // namespace

bool suits_staging(const CopyPlan& plan, const Signature& signature, const DeviceInfo& device) {
  constexpr std::int64_t kShortestRun = 512;
  constexpr std::size_t kLeastGroup = 8;  // One item for each odd unit of a run.
  if (device.max_work_group < kLeastGroup) return false;
  const TensorInfo& output = signature.outputs[0];
  const auto bytes = static_cast<std::int64_t>(output.bytes());
  const std::int64_t inputs = std::ssize(signature.inputs);
  const auto is_empty = [](const Operand& input) { return input.count() == 0; };
  if (std::ranges::any_of(signature.inputs, is_empty)) return false;
  // With less than half a tile for each compute unit, narrow accesses are over sooner.
  const std::int64_t tile = kItemBytes * std::min<std::int64_t>(kMaxGroup, device.max_work_group);
  if (2 * bytes < inputs * device.compute_units * tile) return false;
  if (inputs == 1 && footprint(output).size() == bytes) return true;
  return dense_bytes(std::ranges::max(plan.moves, {}, &Move::count)) >= kShortestRun;
}

std::unique_ptr<IFunction> make_staged_copy(const CopyPlan& plan, Operands inputs,
                                            const Device& device) {
  return std::make_unique<StagedCopy>(plan, inputs, device);
}

}  // namespace weft::opencl
