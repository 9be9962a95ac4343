#include "kernels_cl/copy/launch.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/upload.hpp"

namespace weft::opencl {
namespace {

constexpr std::int64_t kGroup = 256;
// A launch goes band by band, each with its share of every job. A border then meets the cache lines
// that it shares with the middle before they leave the last cache. Measured on an H100.
constexpr std::int64_t kGroupsPerBand = 32;
// A group finds its job by walking the table.
constexpr std::int64_t kMaxJobs = 64;

// The place of `input` among `inputs`, which it joins if it is new.
int slot_of(int input, std::vector<int>& inputs) {
  if (input == Move::kFill) return Move::kFill;
  const auto slot = static_cast<int>(std::ranges::find(inputs, input) - inputs.begin());
  if (slot == std::ssize(inputs)) inputs.push_back(input);
  return slot;
}

}  // namespace

Launch::Launch(const Device& device, std::span<const Job> jobs, std::uint64_t fill)
    : kernel_(device, jobs[0].form.program(), "copy") {
  const std::int64_t group = std::min(kGroup, kernel_.max_group());
  const auto groups_of = [&](const Job& job) {
    return ceil_div(job.entry.items, job.form.kind == CopyForm::Kind::TRANSPOSE ? 1 : group);
  };
  std::int64_t most = 0;
  for (const Job& job : jobs) most = std::max(most, groups_of(job));
  const std::int64_t bands =
      jobs.size() == 1 ? 1 : std::min(ceil_div(most, kGroupsPerBand), kMostOuterGroups);

  std::vector<TableMove> table;
  std::int64_t groups = 0;
  for (const Job& job : jobs) {
    TableMove& entry = table.emplace_back(job.entry);
    entry.first_group = groups;
    entry.end_group = groups += ceil_div(groups_of(job), bands);
    entry.groups_per_band = ceil_div(groups_of(job) << 32, bands);
    entry.input = slot_of(entry.input, inputs_);
    std::ranges::fill(entry.fill, fill);
  }
  table_ = upload(table, device);
  grid_ = {{groups * group, bands, 1}, {group, 1, 1}};
}

void Launch::run(const Invocation& call) {
  const auto input = [&](std::size_t slot) {
    return slot < inputs_.size() ? call.inputs[inputs_[slot]] : table_.buffer();
  };
  kernel_.launch(call, grid_, table_.buffer(), input(0), input(1), input(2), input(3),
                 call.outputs[0]);
}

std::vector<Launch> plan_launches(const Device& device, std::vector<Job> jobs, std::uint64_t fill) {
  std::vector<Launch> launches;
  while (!jobs.empty()) {
    std::vector<Job> taken;
    std::vector<Job> others;
    std::vector<int> inputs;
    for (const Job& job : jobs) {
      const bool fits = job.form == jobs[0].form && std::ssize(taken) < kMaxJobs &&
                        slot_of(job.entry.input, inputs) < Launch::kMaxInputs;
      (fits ? taken : others).push_back(job);
    }
    launches.emplace_back(device, taken, fill);
    jobs = std::move(others);
  }
  return launches;
}

}  // namespace weft::opencl
