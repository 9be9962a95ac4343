#include "kernels_neon/elementwise/block_pass.hpp"

#include <cstring>

#include "compute/elementwise/broadcast.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// An estimate, as for the float chains.
constexpr std::int64_t kLeastBlocksPerThread = 32;

// How one tensor's elements reach the kernel, or leave it.
struct Port {
  Strides strides;      // Along each loop.
  std::int64_t size;    // Of an element.
  bool flat;            // Whether the loops visit its elements one after another.
  bool single;          // Whether they all visit the same one.
  CopyRun copy;         // Between the tensor and a dense block.
  BlockKernel convert;  // Between that block and lanes; null if the kernel takes it as it is.
};

struct Buffers {
  alignas(64) std::byte stored[kTypedBlock * sizeof(std::uint64_t)];
  alignas(64) std::byte lanes[kTypedBlock * sizeof(std::uint64_t)];
};

// Cuts the loops' steps into blocks, whatever rows they span. A whole block of a flat tensor is
// used where it lies; any other passes through a buffer on the stack.
class BlockPass final : public IFunction {
 public:
  BlockPass(BlockRecipe recipe, const Signature& signature, const TypedKernels& table)
      : recipe_(std::move(recipe)) {
    std::vector<TensorInfo> tensors(signature.inputs.begin(), signature.inputs.end());
    const TensorInfo& output = signature.outputs[0];
    const BroadcastLoops loops = broadcast_loops(tensors, output);
    extents_ = loops.extents;
    tensors.push_back(output);
    const Strides flat = TensorInfo(output.type, extents_).strides;
    for (const Strides& strides : loops.strides) {
      const std::size_t index = ports_.size();
      const DataType type = tensors[index].type;
      ports_.push_back(
          {strides, static_cast<std::int64_t>(size_of(type)), strides == flat,
           strides == Dims::filled(strides.rank(), 0), table.copy_run(type),
           index < signature.inputs.size() ? recipe_.from_inputs[index] : recipe_.to_output});
    }
    is_direct_ = std::ranges::all_of(ports_, [](const Port& port) {
      return port.single || (port.flat && port.convert == nullptr);
    });
  }

  void run(const Invocation& call) override {
    const std::int64_t count = extents_.product();
    const std::int64_t blocks = ceil_div(count, kTypedBlock);
    parallel_ranges(call, blocks, kLeastBlocksPerThread, [&](Range mine, int) {
      Buffers buffers[4];
      const void* operands[3] = {nullptr, nullptr, recipe_.parameters.get()};
      for (std::int64_t block = mine.begin; block < mine.end; ++block) {
        const Range part{block * kTypedBlock, std::min(count, (block + 1) * kTypedBlock)};
        for (std::size_t i = 0; i < call.inputs.size(); ++i) {
          if (ports_[i].single && block > mine.begin) continue;
          operands[i] = read(ports_[i], call.inputs[i].as<std::byte>(), part, buffers[i]);
        }
        compute(operands, call.outputs[0].as<std::byte>(), part, buffers[3]);
        if (is_direct_)
          block = run_directly(call, operands, block, std::min(mine.end, count / kTypedBlock));
      }
    });
  }

 private:
  // Does the whole blocks after `done` and before `end` with nothing but the kernel, and gives the
  // last. `operands` are those of block `done`.
  std::int64_t run_directly(const Invocation& call, const void* const* operands, std::int64_t done,
                            std::int64_t end) const {
    std::int64_t steps[3] = {};
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      if (!ports_[i].single) steps[i] = kTypedBlock * ports_[i].size;
    }
    const BlockKernel kernel = recipe_.kernel;
    const std::int64_t step = kTypedBlock * ports_.back().size;
    std::byte* const result = call.outputs[0].as<std::byte>() + done * step;
    std::int64_t i = 1;
    for (; done + i < end; ++i) {
      const auto at = [&](int port) {
        return static_cast<const std::byte*>(operands[port]) + i * steps[port];
      };
      kernel(at(0), at(1), at(2), result + i * step);
    }
    return done + i - 1;
  }

  static bool is_in_place(const Port& port, Range part) {
    return port.flat && part.size() == kTypedBlock;
  }

  // Calls `body(in_tensor, in_block, count)`, with offsets in bytes, for each piece of a row.
  template <class Body>
  void for_each_run(const Port& port, Range part, const Body& body) const {
    const int last = extents_.rank() - 1;
    std::int64_t index[kMaxRank] = {};
    for (std::int64_t axis = last, rest = part.begin; rest > 0; rest /= extents_[axis--]) {
      index[axis] = rest % extents_[axis];
    }
    for (std::int64_t done = 0; done < part.size();) {
      std::int64_t offset = 0;
      for (int axis = 0; axis <= last; ++axis) offset += index[axis] * port.strides[axis];
      const std::int64_t count = std::min(part.size() - done, extents_[last] - index[last]);
      body(offset * port.size, done * port.size, count);
      done += count;
      index[last] = 0;
      for (int axis = last - 1; axis >= 0 && ++index[axis] == extents_[axis]; --axis) {
        index[axis] = 0;
      }
    }
  }

  const void* read(const Port& port, const std::byte* tensor, Range part, Buffers& buffers) const {
    const std::byte* stored = buffers.stored;
    if (is_in_place(port, part)) {
      stored = tensor + part.begin * port.size;
    } else {
      if (part.size() < kTypedBlock) std::memset(buffers.stored, 0, kTypedBlock * port.size);
      for_each_run(port, part, [&](std::int64_t from, std::int64_t to, std::int64_t count) {
        if (count == kTypedBlock && port.strides[-1] == 1) {
          stored = tensor + from;
        } else {
          port.copy(tensor + from, port.strides[-1], buffers.stored + to, 1, count);
        }
      });
    }
    if (port.convert == nullptr) return stored;
    port.convert(stored, nullptr, nullptr, buffers.lanes);
    return buffers.lanes;
  }

  void compute(const void* const* operands, std::byte* tensor, Range part, Buffers& buffers) const {
    const Port& port = ports_.back();
    std::byte* stored = is_in_place(port, part) ? tensor + part.begin * port.size : buffers.stored;
    recipe_.kernel(operands[0], operands[1], operands[2], port.convert ? buffers.lanes : stored);
    if (port.convert != nullptr) port.convert(buffers.lanes, nullptr, nullptr, stored);
    if (is_in_place(port, part)) return;
    for_each_run(port, part, [&](std::int64_t to, std::int64_t from, std::int64_t count) {
      port.copy(stored + from, 1, tensor + to, port.strides[-1], count);
    });
  }

  BlockRecipe recipe_;
  Shape extents_;
  std::vector<Port> ports_;  // The inputs, then the output.
  bool is_direct_;           // Whether whole blocks need neither copying nor converting.
};

}  // namespace

std::unique_ptr<IFunction> make_block_pass(BlockRecipe recipe, const Signature& signature,
                                           Isa isa) {
  return std::make_unique<BlockPass>(std::move(recipe), signature, kernels<TypedKernels>(isa));
}

}  // namespace weft::cpu
