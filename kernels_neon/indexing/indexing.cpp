#include <weft/cpu_target.hpp>
#include <weft/operators/copy.hpp>

#include "kernels_neon/cache_line.hpp"
#include "kernels_neon/indexing/blocks.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

using indexing::Nest;
using indexing::Offsets;
using indexing::Walk;

// Calls `body(start, count)` on the iterations in `range`, in order, for at most `longest` of the
// innermost loop at a time.
template <class Body>
void for_each_run(const Nest& nest, Range range, Offsets at, std::int64_t longest,
                  const Body& body) {
  std::int64_t position[kMaxRank] = {};
  for (std::int64_t i = 0, rest = range.begin; rest > 0; rest /= nest.loops[i++].extent) {
    position[i] = rest % nest.loops[i].extent;
    at = at.plus(position[i], nest.loops[i].stride);
  }
  for (std::int64_t left = range.size(); left > 0;) {
    std::int64_t count = std::min({left, longest, nest.loops[0].extent - position[0]});
    body(at, count);
    left -= count;
    for (int i = 0; left > 0; ++i, count = 1) {
      const indexing::Loop& loop = nest.loops[i];
      position[i] += count;
      at = at.plus(count, loop.stride);
      if (position[i] < loop.extent) break;
      position[i] = 0;
      at = at.plus(-loop.extent, loop.stride);
    }
  }
}

// Lanes that lie further apart than steps are each a stream of their own, so few go together.
std::int64_t lanes_per_block(const Walk& walk) {
  constexpr std::int64_t kStreams = 4;  // A guess: enough to hide an addition's latency.
  return lanes_lie_apart(walk) ? kStreams : WalkBlock::kMaxLanes;
}

void run_job(const WalkJob& job, const Invocation& call, Buffer data, Buffer indices, Buffer list) {
  // Less than this is not worth waking a thread for, nor less than a cache line of each step.
  constexpr std::int64_t kShareBytes = 32 << 10;

  const Walk& walk = job.walk;
  const std::int64_t steps = walk.steps.count();
  if (steps == 0) return;
  const std::int64_t grain =
      ceil_div(std::max(ceil_div(kShareBytes, steps), kCacheLine), walk.unit);
  const std::int64_t widest = lanes_per_block(walk);
  parallel_ranges(call, walk.lanes.count(), grain, [&](Range share, int /*thread*/) {
    for_each_run(walk.lanes, share, walk.origin, widest, [&](Offsets start, std::int64_t lanes) {
      for_each_run(walk.steps, {0, steps}, start, steps, [&](Offsets at, std::int64_t count) {
        job.kernel(job, {(data + at.data).as<std::byte>(), (indices + at.indices).as<std::byte>(),
                         (list + at.list).as<std::byte>(), count, lanes});
      });
    });
  });
}

// A gather or a sum.
class Reading final : public IFunction {
 public:
  explicit Reading(const WalkJob& job) : job_(job) {}

  void run(const Invocation& call) override {
    const Buffer indices = job_.walk.tuple_size > 0 ? call.inputs[1] : Buffer{};
    run_job(job_, call, call.inputs[0], indices, call.outputs[0]);
  }

 private:
  WalkJob job_;
};

class Scattering final : public IFunction {
 public:
  Scattering(std::unique_ptr<IFunction> copy, const WalkJob& job)
      : copy_(std::move(copy)), job_(job) {}

  void run(const Invocation& call) override {
    copy_->run({.inputs = call.inputs.first(1), .outputs = call.outputs, .threads = call.threads});
    run_job(job_, call, call.outputs[0], call.inputs[1], call.inputs[2]);
  }

 private:
  std::unique_ptr<IFunction> copy_;
  WalkJob job_;
};

Selection select_reading(const char* name, const WalkJob& job, Signature signature) {
  return {.kernel = name, .signature = std::move(signature), .make = [job](const Signature&) {
            return std::make_unique<Reading>(job);
          }};
}

Selection select_gather(const Walk& walk, Signature signature, const Device& /*device*/) {
  return select_reading(walk.run_bytes() > walk.unit ? "gather by rows" : "gather by elements",
                        gather_job(walk), std::move(signature));
}

Selection select_sum(const Walk& walk, Signature signature, const Device& /*device*/,
                     bool exclusive) {
  const WalkJob job = sum_job(walk, signature.inputs[0].type, exclusive);
  return select_reading("running sum", job, std::move(signature));
}

Selection select_scatter(const Walk& walk, Signature signature, const Device& device,
                         Update update) {
  // A constant that repeats one value is not spelled out, so that the copy only fills.
  if (Operand& data = signature.inputs[0]; data.constant != nullptr) {
    const Strides zeros = Dims::filled(data.rank(), 0);
    if (data.constant->info().same_layout(data.with_strides(zeros))) data.strides = zeros;
  }
  const WalkJob job = scatter_job(walk, signature.inputs[0].type, update);
  return {.kernel = "copy and scatter",
          .signature = std::move(signature),
          .make = [job, device](const Signature& accepted) {
            return std::make_unique<Scattering>(
                make_function(Copy{}, indexing::initial_copy(accepted), device), job);
          }};
}

}  // namespace

WEFT_SELECT_EACH_WALK()

}  // namespace weft::cpu
