#include "kernels_neon/elementwise/chain_pass.hpp"

#include <algorithm>

#include "compute/elementwise/evaluate.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/last_cache.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

constexpr int kMaxPorts = kMaxChainInputs + 1;

// Estimates from a Zen 4's cache sizes and call overheads; they were not searched.
constexpr std::int64_t kMostPerBlock = 16384;
constexpr std::int64_t kLeastPerThread = 16384;
constexpr std::int64_t kShortRow = 64;
constexpr std::int64_t kLeastRowsToTile = 256;

BroadcastLoops with_rows(BroadcastLoops loops) {
  if (loops.extents.rank() > 1) return loops;
  loops.extents = {1, loops.extents[0]};
  for (Strides& strides : loops.strides) strides = {0, strides[0]};
  return loops;
}

}  // namespace

// One thread's way through the grid of blocks.
class ChainPass::Walk {
 public:
  Walk(const ChainPass& pass, std::byte* const* tensors, std::int64_t block)
      : pass_(pass), ports_(pass.ports_) {
    for (std::size_t port = 0; port < ports_.size(); ++port) {
      at_[port] = tensors[port];
      staged_[port].data = nullptr;
    }
    for (int axis = pass.grid_.rank() - 1; block > 0; block /= pass.grid_[axis--]) {
      move(axis, block % pass.grid_[axis]);
    }
  }

  void compute_block() {
    const int rank = pass_.grid_.rank();
    const Shape& extents = pass_.loops_.extents;
    const std::int64_t rows =
        std::min(pass_.block_rows_, extents[-2] - index_[rank - 2] * pass_.block_rows_);
    const std::int64_t columns =
        std::min(pass_.block_columns_, extents[-1] - index_[rank - 1] * pass_.block_columns_);
    const std::size_t last = ports_.size() - 1;
    FloatRows inputs[kMaxChainInputs];
    for (std::size_t port = 0; port < last; ++port) inputs[port] = read(port, rows, columns);

    const Port& output = ports_[last];
    if (output.buffer < 0) {
      const bool streams = pass_.finish_streaming_ != nullptr;
      return pass_.formula_.evaluate(inputs, in_place(last), rows, columns, streams);
    }
    pass_.formula_.evaluate(inputs, {buffer_of(output), columns}, rows, columns);
    output.staging.narrow(buffer_of(output),
                          {at_[last], rows, columns, output.row_stride, output.column_stride});
  }

  // There must be another block.
  void advance() {
    int axis = pass_.grid_.rank() - 1;
    for (; index_[axis] + 1 == pass_.grid_[axis]; --axis) {
      if (index_[axis] > 0) move(axis, -index_[axis]);
    }
    move(axis, 1);
  }

 private:
  void move(int axis, std::int64_t blocks) {
    index_[axis] += blocks;
    for (std::size_t port = 0; port < ports_.size(); ++port) {
      at_[port] += blocks * ports_[port].block_step[axis];
    }
  }

  float* buffer_of(const Port& port) { return buffers_ + port.buffer * pass_.capacity_; }

  FloatRows in_place(std::size_t port) const {
    return {reinterpret_cast<float*>(at_[port]), ports_[port].row_stride, ports_[port].fetches};
  }

  FloatRows read(std::size_t index, std::int64_t rows, std::int64_t columns) {
    const Port& port = ports_[index];
    if (port.buffer < 0) return in_place(index);
    const bool one_row = port.row_stride == 0 && !port.tiled;
    if (one_row) rows = 1;
    if (port.uniform) columns = 1;
    StoredBlock& held = staged_[index];
    if (held.data != at_[index] || held.rows < rows || held.columns != columns) {
      held = {at_[index], rows, columns, port.row_stride, port.column_stride};
      port.staging.widen(held, buffer_of(port));
    }
    return {buffer_of(port), one_row ? 0 : columns};
  }

  const ChainPass& pass_;
  std::span<const Port> ports_;
  std::int64_t index_[kMaxRank] = {};
  std::byte* at_[kMaxPorts];
  StoredBlock staged_[kMaxPorts];  // What each buffer holds, so that a repeated row is staged once.
  alignas(64) float buffers_[kStackFloats];
};

std::vector<ChainPass::Port> ChainPass::ports_for(const BroadcastLoops& loops,
                                                  std::span<const TensorInfo> inputs,
                                                  const TensorInfo& output, Isa isa) {
  const bool short_rows = loops.extents[-1] < kShortRow && loops.extents[-2] >= kLeastRowsToTile;
  std::vector<Port> ports;
  int buffers = 0;
  for (const Strides& strides : loops.strides) {
    const bool is_input = ports.size() < inputs.size();
    const DataType type = is_input ? inputs[ports.size()].type : output.type;
    const bool uniform = is_input && strides[-1] == 0;
    const bool tiled = is_input && short_rows && !uniform && strides[-2] == 0;
    const bool staged = type != DataType::F32 || tiled || (!uniform && strides[-1] != 1);
    Strides bytes;
    for (const std::int64_t stride : strides) bytes.push_back(stride * size_of(type));
    ports.push_back({strides[-2], uniform ? 1 : strides[-1], uniform, tiled,
                     staged ? buffers++ : -1, kernels<StagingKernels>(isa).of(type), bytes});
  }
  return ports;
}

std::vector<bool> ChainPass::uniform_ports(const std::vector<Port>& ports) {
  std::vector<bool> uniform(ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i) uniform[i] = ports[i].uniform;
  return uniform;
}

ChainPass::ChainPass(const Elementwise& chain, std::span<const TensorInfo> inputs,
                     const TensorInfo& output, const Device& device)
    : loops_(with_rows(broadcast_loops(inputs, output))),
      ports_(ports_for(loops_, inputs, output, device.isa)),
      formula_(chain, uniform_ports(ports_), device.isa),
      capacity_(
          std::min({kMostPerBlock, formula_.capacity(),
                    floats_per_buffer(std::ranges::max(ports_, {}, &Port::buffer).buffer + 1)})),
      block_rows_(std::clamp<std::int64_t>(capacity_ / loops_.extents[-1], 1, loops_.extents[-2])),
      block_columns_(std::min(capacity_, loops_.extents[-1])),
      grid_(loops_.extents) {
  const std::size_t bytes = bytes_of({{inputs.begin(), inputs.end()}, {output}});
  if (outgrows_last_cache(output.bytes(), bytes, device))
    finish_streaming_ = kernels<StepKernels>(device.isa).finish_streaming;
  const bool fetches = fetches_from_last_cache(bytes, device);
  grid_[-2] = ceil_div(grid_[-2], block_rows_);
  grid_[-1] = ceil_div(grid_[-1], block_columns_);
  for (Port& port : ports_) {
    port.fetches = fetches && (port.row_stride != 0 || loops_.extents[-2] == 1);
    port.block_step[-2] *= block_rows_;
    port.block_step[-1] *= block_columns_;
  }
}

void ChainPass::run(const Invocation& call, std::byte* const* tensors) const {
  const std::int64_t grain = ceil_div(kLeastPerThread, block_rows_ * block_columns_);
  parallel_ranges(call, grid_.product(), grain, [&](Range blocks, int) {
    Walk walk(*this, tensors, blocks.begin);
    walk.compute_block();
    for (std::int64_t left = blocks.size() - 1; left > 0; --left) {
      walk.advance();
      walk.compute_block();
    }
    if (finish_streaming_ != nullptr) finish_streaming_();
  });
}

}  // namespace weft::cpu
