#include "graph/plan/chain_bands.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "graph/fused_names.hpp"
#include "kernels_neon/band_chain.hpp"

namespace weft {
namespace {

// Each thread fills its buffer from nothing once, so it must slide to pay.
constexpr std::int64_t kLeastSlides = 2;

// A candidate joins step `step` to the next one.
struct Joint {
  std::size_t step;
  std::int64_t saved_bytes;
  cpu::BandLink link;
};

std::vector<int> block_uses(const Schedule& schedule) {
  std::vector<int> uses(schedule.blocks.size());
  const auto count = [&](const std::vector<Location>& locations) {
    for (const Location& at : locations) {
      if (at.block != Location::kNowhere) ++uses[at.block];
    }
  };
  for (const Step& step : schedule.steps) {
    count(step.inputs);
    count(step.outputs);
  }
  count(schedule.handed_over);
  return uses;
}

std::vector<cpu::Reach> bands_of(const Step& step) {
  const auto* banded = dynamic_cast<const cpu::IBandedFunction*>(step.function.get());
  return banded != nullptr ? banded->bands() : std::vector<cpu::Reach>{};
}

// Whether the next step alone reads the step's output, as its first input and not through a view.
bool feeds_next(const Schedule& schedule, const std::vector<int>& uses, std::size_t index) {
  const Step& step = schedule.steps[index];
  const Step& next = schedule.steps[index + 1];
  if (step.outputs.size() != 1 || next.inputs.empty() || next.row != step.row + 1) return false;
  const int block = step.outputs[0].block;
  return next.inputs[0].block == block && uses[block] == 2 &&
         schedule.blocks[block].kind == Block::Kind::ARENA &&
         schedule.rows[next.row].sources.front() == step.row;
}

std::vector<Joint> find_joints(const Schedule& schedule, std::int64_t cache_bytes, int threads) {
  const std::vector<int> uses = block_uses(schedule);
  std::vector<Joint> joints;
  for (std::size_t index = 0; index + 1 < schedule.steps.size(); ++index) {
    if (!feeds_next(schedule, uses, index)) continue;
    const TensorInfo& between = schedule.rows[schedule.steps[index].row].outputs[0];
    const auto bytes = static_cast<std::int64_t>(between.bytes());
    const std::int64_t share = bytes / threads;  // It lies in cache beside another tensor.
    if (share < cache_bytes / 2 || between.rank() != 4 ||
        !between.same_layout(between.channels_last()))
      continue;
    const std::vector<cpu::Reach> writer = bands_of(schedule.steps[index]);
    const std::vector<cpu::Reach> reader = bands_of(schedule.steps[index + 1]);
    if (writer.empty() || std::ssize(reader) < 2 * threads) continue;
    cpu::BandLink link(writer, reader, between.shape[1] * size_of(between.type));
    if (kLeastSlides * link.buffer_bytes() <= share)
      joints.push_back({index, bytes, std::move(link)});
  }
  return joints;
}

// By step, its link to the next. The largest tensors go first, while a chain's buffers fit in
// cache.
std::vector<std::optional<cpu::BandLink>> choose_links(std::vector<Joint> joints, std::size_t steps,
                                                       std::int64_t cache_bytes) {
  std::ranges::sort(joints, {},
                    [](const Joint& one) { return std::pair(-one.saved_bytes, one.step); });
  std::vector<std::optional<cpu::BandLink>> links(steps);
  for (Joint& joint : joints) {
    std::int64_t bytes = joint.link.buffer_bytes();
    for (std::size_t i = joint.step + 1; links[i]; ++i) bytes += links[i]->buffer_bytes();
    for (std::size_t i = joint.step; i > 0 && links[i - 1]; --i)
      bytes += links[i - 1]->buffer_bytes();
    if (bytes <= cache_bytes) links[joint.step] = std::move(joint.link);
  }
  return links;
}

// The later row takes in the earlier one, whose output only it reads.
void merge_rows(const PlanStep& earlier, PlanStep& later) {
  prepend_names(earlier.nodes, later.nodes);
  later.operators = earlier.operators + " + " + later.operators;
  later.kernel = earlier.kernel + " > " + later.kernel;
  prepend_note(earlier.note, later.note);
  later.sources.erase(later.sources.begin());
  later.sources.insert(later.sources.begin(), earlier.sources.begin(), earlier.sources.end());
  later.operations += earlier.operations;
}

// The last of `steps` takes in the others, which are left without a function.
void merge_steps(Schedule& schedule, std::span<Step> steps, std::vector<cpu::BandLink> links,
                 int threads) {
  std::vector<cpu::BandStage> stages;
  std::vector<Location> inputs;
  for (Step& step : steps) {
    if (!stages.empty()) {
      step.inputs[0] = {};
      merge_rows(schedule.rows[step.row - 1], schedule.rows[step.row]);
    }
    inputs.insert(inputs.end(), step.inputs.begin(), step.inputs.end());
    stages.push_back({std::unique_ptr<cpu::IBandedFunction>(
                          static_cast<cpu::IBandedFunction*>(step.function.release())),
                      step.inputs.size()});
  }
  Step& merged = steps.back();
  merged.function = cpu::make_band_chain(std::move(stages), std::move(links));
  merged.inputs = std::move(inputs);
  const std::size_t scratch_bytes = merged.function->scratch_bytes(threads);
  schedule.rows[merged.row].scratch_bytes = scratch_bytes;
  merged.scratch = {static_cast<int>(schedule.blocks.size())};
  schedule.blocks.push_back({Block::Kind::ARENA, Space::HOST, scratch_bytes});
}

void erase_merged(Schedule& schedule) {
  LargeVector<PlanStep>& rows = schedule.rows;
  std::vector<int> is_kept(rows.size(), 1);
  for (const Step& step : schedule.steps) is_kept[step.row] = step.function ? 1 : 0;
  std::vector<int> places(rows.size());
  std::exclusive_scan(is_kept.begin(), is_kept.end(), places.begin(), 0);

  std::erase_if(schedule.steps, [](const Step& step) { return !step.function; });
  for (Step& step : schedule.steps) step.row = places[step.row];
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (int& source : rows[row].sources) source = places[source];
    if (is_kept[row] != 0) std::swap(rows[kept++], rows[row]);
  }
  rows.resize(kept);
}

}  // namespace

void chain_bands(Schedule& schedule, const GraphContext& context) {
  // The rest is for weights and scratch.
  const auto cache_bytes = static_cast<std::int64_t>(context.cpu_device().l2_bytes * 3 / 4);
  const int threads = context.thread_pool().threads();
  std::vector<Joint> joints = find_joints(schedule, cache_bytes, threads);
  if (joints.empty()) return;
  auto links = choose_links(std::move(joints), schedule.steps.size(), cache_bytes);
  std::vector<cpu::BandLink> chain;
  for (std::size_t index = 0; index < links.size(); ++index) {
    if (links[index]) {
      chain.push_back(std::move(*links[index]));
    } else if (!chain.empty()) {
      const auto steps = std::span(schedule.steps).subspan(index - chain.size(), chain.size() + 1);
      merge_steps(schedule, steps, std::exchange(chain, {}), threads);
    }
  }
  erase_merged(schedule);
}

}  // namespace weft
