#include "kernels_neon/band_chain.hpp"

#include <array>
#include <cstring>

#include "compute/addressable.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// A thread that takes over another's task computes the bands that lead up to it again.
constexpr std::int64_t kTasksPerThread = 3;

// Where one thread stands in one stage.
struct Progress {
  std::int64_t next_band = -1;
  std::int64_t first_pixel = 0;  // In the stage's buffer.
};

// A thread's scratch holds the `Progress` of each stage, the buffers, and then room that the stages
// take turns in.
class BandChain final : public IFunction {
 public:
  BandChain(std::vector<BandStage> stages, std::vector<BandLink> links) : links_(std::move(links)) {
    take_room(std::ssize(stages) * sizeof(Progress));
    std::size_t first_input = 0;
    std::size_t most_scratch = 0;
    for (auto& [function, inputs] : stages) {
      const std::size_t index = stages_.size();
      const std::int64_t buffer =
          take_room(index < links_.size() ? links_[index].buffer_bytes() : 0);
      most_scratch = std::max(most_scratch, function->scratch_bytes(1));
      stages_.push_back({function->bands(), std::move(function), first_input, inputs, buffer});
      first_input += inputs;
    }
    shared_room_ = take_room(most_scratch);
  }

  std::size_t scratch_bytes(int threads) const override {
    return addressable(threads * thread_bytes_);
  }

  void run(const Invocation& call) override {
    const int threads = thread_count(call);
    for (int thread = 0; thread < threads; ++thread) forget(call.scratch + thread * thread_bytes_);
    const std::int64_t bands = std::ssize(stages_.back().bands);
    const std::int64_t tasks = std::min(bands, threads * kTasksPerThread);
    parallel_for(call, tasks, [&](std::int64_t task, int thread) {
      const Invocation own{call.inputs, call.outputs, call.scratch + thread * thread_bytes_};
      const Range range = piece_of(bands, tasks, task);
      Progress& last = own.scratch.as<Progress>()[links_.size()];
      if (last.next_band != range.begin) forget(own.scratch);
      for (std::int64_t band = range.begin; band < range.end; ++band)
        run_band(links_.size(), band, own);
      last.next_band = range.end;
    });
  }

 private:
  struct Stage {
    std::vector<Reach> bands;
    std::unique_ptr<IBandedFunction> function;
    std::size_t first_input;
    std::size_t inputs;
    std::int64_t buffer;  // For its output.
  };

  std::int64_t take_room(std::size_t bytes) {
    const std::int64_t start = thread_bytes_;
    thread_bytes_ += round_up(bytes, HostMemory::kAlignment);
    return start;
  }

  void forget(Buffer scratch) const {
    std::fill_n(scratch.as<Progress>(), stages_.size(), Progress{});
  }

  // Where the stage's output would start if its buffer held all of it.
  Buffer output_of(std::size_t stage, const Invocation& call) const {
    if (stage == links_.size()) return call.outputs[0];
    const std::int64_t first_pixel = call.scratch.as<Progress>()[stage].first_pixel;
    return call.scratch + (stages_[stage].buffer - first_pixel * links_[stage].pixel_bytes);
  }

  void run_band(std::size_t index, std::int64_t band, const Invocation& call) const {
    const Stage& stage = stages_[index];
    std::array<Buffer, IBandedFunction::kMostInputs> inputs;
    std::ranges::copy(call.inputs.subspan(stage.first_input, stage.inputs), inputs.begin());
    if (index > 0) {
      provide(index - 1, links_[index - 1].writers[band], stage.bands[band].reads.begin, call);
      inputs[0] = output_of(index - 1, call);
    }
    const Buffer output = output_of(index, call);
    const auto outputs = index == links_.size() ? call.outputs : std::span(&output, 1);
    stage.function->run_band(band,
                             {{inputs.data(), stage.inputs}, outputs, call.scratch + shared_room_});
  }

  // Brings what `writers` write from `first_needed` on into the stage's buffer.
  void provide(std::size_t index, Range writers, std::int64_t first_needed,
               const Invocation& call) const {
    const std::vector<Reach>& bands = stages_[index].bands;
    Progress& progress = call.scratch.as<Progress>()[index];
    if (writers.size() <= 0 || progress.next_band >= writers.end) return;
    const BandLink& link = links_[index];
    if (progress.next_band <= writers.begin) {
      progress = {writers.begin, bands[writers.begin].writes.begin};
    } else if (bands[writers.end - 1].writes.end - progress.first_pixel > link.capacity) {
      const Range kept{std::min(first_needed, bands[progress.next_band].writes.begin),
                       bands[progress.next_band - 1].writes.end};
      const Buffer from = output_of(index, call) + kept.begin * link.pixel_bytes;
      std::memmove((call.scratch + stages_[index].buffer).as<void>(), from.as<void>(),
                   kept.size() * link.pixel_bytes);
      progress.first_pixel = kept.begin;
    }
    while (progress.next_band < writers.end) run_band(index, progress.next_band++, call);
  }

  std::vector<Stage> stages_;
  std::vector<BandLink> links_;
  std::int64_t thread_bytes_ = 0;
  std::int64_t shared_room_ = 0;
};

}  // namespace

BandLink::BandLink(const std::vector<Reach>& writer, const std::vector<Reach>& reader,
                   std::int64_t pixel_bytes)
    : pixel_bytes(pixel_bytes) {
  Range needed{0, 0};
  for (const auto& [reads, writes] : reader) {
    while (needed.begin < std::ssize(writer) && writer[needed.begin].writes.end <= reads.begin)
      ++needed.begin;
    while (needed.end < std::ssize(writer) && writer[needed.end].writes.begin < reads.end)
      ++needed.end;
    writers.push_back(needed);
    if (needed.size() <= 0) continue;
    capacity =
        std::max(capacity, writer[needed.end - 1].writes.end - writer[needed.begin].writes.begin);
  }
}

std::unique_ptr<IFunction> make_band_chain(std::vector<BandStage> stages,
                                           std::vector<BandLink> links) {
  return std::make_unique<BandChain>(std::move(stages), std::move(links));
}

}  // namespace weft::cpu
