#include "kernels_neon/elementwise/block_pass.hpp"

#include <cstring>

#include "compute/elementwise/broadcast.hpp"
#include "kernels_neon/cache_line.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/last_cache.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// An estimate, as for the float chains.
constexpr std::int64_t kLeastBlocksPerThread = 32;

constexpr int kMostValues = 24;
constexpr std::size_t kBufferBytes = 32 << 10;

// Where the blocks of a value lie.
struct Slot {
  std::int64_t size;    // Of an element.
  std::int64_t buffer;  // In bytes.
  bool moves;           // Whether it is a tensor whose blocks differ.
};

// How one tensor's elements reach the kernels, or leave them.
struct Port {
  Strides strides;  // Along each loop.
  bool flat;        // Whether the loops visit its elements one after another.
  CopyRun copy;     // Between the tensor and a dense block.
};

struct Call {
  BlockKernel kernel;
  int values[4];  // Its x, y, z and result.
  Fetches fetches = {};
};

// One thread's current block of every value. Each step's parameters follow, as if they were values.
struct Blocks {
  alignas(64) std::byte buffers[kBufferBytes];
  std::byte* of[2 * kMostValues];
};

// Cuts the loops' steps into blocks, whatever rows they span. A whole block of a flat tensor is
// used where it lies; any other passes through a buffer on the stack.
class BlockPass final : public IFunction {
 public:
  BlockPass(BlockProgram program, const Signature& signature, const Device& device)
      : program_(std::move(program)) {
    std::vector<TensorInfo> tensors(signature.inputs.begin(), signature.inputs.end());
    const BroadcastLoops loops = broadcast_loops(tensors, signature.outputs[0]);
    extents_ = loops.extents;
    tensors.push_back(signature.outputs[0]);
    const Strides flat = TensorInfo(DataType::U8, extents_).strides;
    for (const Strides& strides : loops.strides) {
      const DataType type = tensors[ports_.size()].type;
      ports_.push_back(
          {strides, strides == flat, kernels<TypedKernels>(device.isa).copy_run(type)});
    }
    std::int64_t buffer = 0;
    for (std::size_t value = 0; value < program_.values.size(); ++value) {
      const bool is_output = value + 1 == program_.values.size();
      const bool moves = is_output || (value < signature.inputs.size() &&
                                       ports_[value].strides != Dims::filled(flat.rank(), 0));
      const auto size = static_cast<std::int64_t>(size_of(program_.values[value].type));
      slots_.push_back({size, buffer, moves});
      buffer += kTypedBlock * size;
    }
    is_direct_ = ports_.back().flat && std::ranges::all_of(ports_, [](const Port& port) {
                   return port.strides[-1] == 0 || port.strides[-1] == 1;
                 });
    add_calls(fetches_from_last_cache(bytes_of(signature), device));
  }

  void run(const Invocation& call) override {
    const std::int64_t count = extents_.product();
    const std::int64_t skew = skew_for(call);
    const std::int64_t total = ceil_div(count + skew, kTypedBlock);
    parallel_ranges(call, total, kLeastBlocksPerThread, [&](Range mine, int) {
      Blocks blocks;
      start(call, blocks);
      for (std::int64_t block = mine.begin; block < mine.end; ++block) {
        const std::int64_t begin = block * kTypedBlock - skew;
        const Range part{std::max<std::int64_t>(begin, 0), std::min(count, begin + kTypedBlock)};
        for (std::size_t i = 0; i < call.inputs.size(); ++i) {
          if (slots_[i].moves) read(i, call.inputs[i].as<std::byte>(), part, blocks);
        }
        compute(call.outputs[0].as<std::byte>(), part, blocks);
        if (!is_direct_ || begin < 0) continue;
        const std::int64_t row_end = round_up(begin + 1, extents_[-1]);
        const std::int64_t whole = std::min(mine.end, (row_end + skew) / kTypedBlock) - block - 1;
        if (whole <= 0) continue;
        run_directly(blocks, whole);
        block += whole;
      }
    });
  }

 private:
  const Port& port_of(std::size_t value) const {
    return ports_[std::min(value, ports_.size() - 1)];
  }

  // A flat tensor is prefetched by the first call that uses it.
  void add_calls(bool fetches) {
    std::vector<bool> unfetched(2 * kMostValues);
    for (std::size_t value = 0; value < slots_.size(); ++value) {
      unfetched[value] = fetches && slots_[value].moves && port_of(value).flat;
    }
    const auto take = [&](int value) {
      const bool wanted = unfetched[value];
      unfetched[value] = false;
      return wanted;
    };
    int result = static_cast<int>(ports_.size()) - 1;
    for (const BlockProgram::Step& step : program_.steps) {
      const int parameters = kMostValues + result;
      Call call{step.kernel, {parameters, parameters, parameters, result}};
      std::ranges::copy(step.operands, call.values);
      call.fetches = {take(call.values[0]), take(call.values[1]), take(call.values[2]),
                      take(result)};
      const bool once =
          program_.values[result].single && extents_.product() > 1 && !slots_[result].moves;
      (once ? single_calls_ : calls_).push_back(call);
      ++result;
    }
  }

  // By how many elements the first block is short, so that the others start on a cache line of the
  // widest tensor.
  std::int64_t skew_for(const Invocation& call) const {
    if (!is_direct_ || extents_.product() < kLeastBlocksPerThread * kTypedBlock) return 0;
    Buffer widest = call.outputs[0];
    std::int64_t size = slots_.back().size;
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      if (!slots_[i].moves || slots_[i].size <= size) continue;
      widest = call.inputs[i];
      size = slots_[i].size;
    }
    const auto address = reinterpret_cast<std::uintptr_t>(widest.as<std::byte>());
    return static_cast<std::int64_t>(address % kCacheLine) / size;
  }

  // Gives the steps their buffers and parameters, and does what is the same for all blocks.
  void start(const Invocation& call, Blocks& blocks) const {
    std::size_t value = ports_.size() - 1;
    for (const BlockProgram::Step& step : program_.steps) {
      blocks.of[value] = blocks.buffers + slots_[value].buffer;
      blocks.of[kMostValues + value++] =
          static_cast<std::byte*>(const_cast<void*>(step.parameters.get()));
    }
    const Range first{0, std::min(extents_.product(), kTypedBlock)};
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      if (!slots_[i].moves) read(i, call.inputs[i].as<std::byte>(), first, blocks);
    }
    run_calls(single_calls_, blocks);
  }

  void run_calls(std::span<const Call> calls, const Blocks& blocks) const {
    for (const auto& [kernel, values, fetches] : calls) {
      kernel(blocks.of[values[0]], blocks.of[values[1]], blocks.of[values[2]], blocks.of[values[3]],
             fetches);
    }
  }

  // Does the next `count` blocks, which are whole and in the same row, with nothing but the
  // kernels.
  void run_directly(const Blocks& blocks, std::int64_t count) const {
    struct Stream {
      std::byte* start;
      std::int64_t step;
    };
    const auto stream = [&](std::size_t value) {
      const bool moves = value < slots_.size() && slots_[value].moves;
      return Stream{blocks.of[value],
                    moves ? kTypedBlock * slots_[value].size * port_of(value).strides[-1] : 0};
    };
    struct Streams {
      BlockKernel kernel;
      Stream x, y, z, result;
      Fetches fetches;
    } all[kMostValues];
    Streams* end = all;
    for (const auto& [kernel, values, fetches] : calls_) {
      *end++ = {kernel, stream(values[0]), stream(values[1]), stream(values[2]), stream(values[3]),
                fetches};
    }
    for (std::int64_t block = 1; block <= count; ++block) {
      const auto at = [block](const Stream& one) { return one.start + block * one.step; };
      for (const Streams* call = all; call != end; ++call) {
        call->kernel(at(call->x), at(call->y), at(call->z), at(call->result), call->fetches);
      }
    }
  }

  static bool is_in_place(const Port& port, Range part) {
    return port.flat && part.size() == kTypedBlock;
  }

  // Calls `body(in_tensor, in_block, count)`, in elements, for each piece of a row.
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
      body(offset, done, count);
      done += count;
      index[last] = 0;
      for (int axis = last - 1; axis >= 0 && ++index[axis] == extents_[axis]; --axis) {
        index[axis] = 0;
      }
    }
  }

  void read(std::size_t input, std::byte* tensor, Range part, Blocks& blocks) const {
    const Port& port = ports_[input];
    const std::int64_t size = slots_[input].size;
    std::byte*& block = blocks.of[input];
    if (is_in_place(port, part)) {
      block = tensor + part.begin * size;
      return;
    }
    block = blocks.buffers + slots_[input].buffer;
    if (part.size() < kTypedBlock) std::memset(block, 0, kTypedBlock * size);
    for_each_run(port, part, [&](std::int64_t from, std::int64_t to, std::int64_t count) {
      if (count == kTypedBlock && port.strides[-1] == 1) {
        block = tensor + from * size;
      } else {
        port.copy(tensor + from * size, port.strides[-1], block + to * size, 1, count);
      }
    });
  }

  void compute(std::byte* tensor, Range part, Blocks& blocks) const {
    const Port& port = ports_.back();
    const Slot& slot = slots_.back();
    std::byte*& block = blocks.of[slots_.size() - 1];
    block =
        is_in_place(port, part) ? tensor + part.begin * slot.size : blocks.buffers + slot.buffer;
    run_calls(calls_, blocks);
    if (is_in_place(port, part)) return;
    for_each_run(port, part, [&](std::int64_t to, std::int64_t from, std::int64_t count) {
      port.copy(block + from * slot.size, 1, tensor + to * slot.size, port.strides[-1], count);
    });
  }

  BlockProgram program_;
  Shape extents_;
  std::vector<Port> ports_;         // The inputs, then the output.
  std::vector<Slot> slots_;         // Of all values.
  std::vector<Call> single_calls_;  // Whose results serve every block.
  std::vector<Call> calls_;
  bool is_direct_;  // Whether the blocks that follow one in its row need no copying.
};

}  // namespace

BlockProgram::BlockProgram(Operands inputs) {
  for (const Operand& input : inputs) values.push_back({input.type, input.count() == 1});
}

int BlockProgram::add(Step step) {
  const auto is_single = [&](int value) { return values[value].single; };
  values.push_back({step.type, std::ranges::all_of(step.operands, is_single)});
  steps.push_back(std::move(step));
  return static_cast<int>(values.size()) - 1;
}

bool BlockProgram::fits() const {
  std::size_t bytes = 0;
  for (const Value& value : values) bytes += kTypedBlock * size_of(value.type);
  return values.size() <= kMostValues && bytes <= kBufferBytes;
}

Selection select_block_pass(const char* name, BlockProgram program, Signature signature,
                            const Device& device) {
  agree_on_layout(signature);
  return {.kernel = name,
          .signature = std::move(signature),
          .make = [program = std::move(program), device](const Signature& accepted) {
            return std::make_unique<BlockPass>(program, accepted, device);
          }};
}

}  // namespace weft::cpu
