#include "kernels_cl/dense/form.hpp"

#include <set>

#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/function.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/weights.hpp"

namespace weft::opencl::dense {
namespace {

bool suits_byte_dots(const Problem& problem) {
  const Product& product = problem.product;
  return problem.coding && problem.coding->is_symmetric() && problem.constant_weights &&
         product.depth > 0 && product.channels.value % 4 == 0 && product.channel_stride == 1;
}

// The problem for the quickest step that the device has for it. A sliding window waits for memory,
// so it keeps the plain one.
std::shared_ptr<const Problem> with_best_step(Problem problem, const DeviceInfo& device) {
  Product& product = problem.product;
  if (!problem.sliding && !device.is_cpu) {
    if (device.has_half && problem.may_use_halves) problem.step = Step::HALVES;
    if (device.has_byte_dot && suits_byte_dots(problem)) {
      problem.step = Step::BYTE_DOT;
      product.channels = Divisor(product.channels.value / 4);
      product.channel_stride = 4;
      product.depth /= 4;
    }
  }
  return std::make_shared<const Problem>(std::move(problem));
}

// Whether the kernels can index the packed weights and the shares, and the device can hold them.
bool is_within_limits(const Problem& problem, const Schedule& schedule, const DeviceInfo& device) {
  const Product& product = problem.product;
  const Tiling tiling = tiling_of(product, schedule);
  const std::int64_t rows = std::int64_t{product.matrices} * product.rows;
  const std::int64_t shares =
      tiling.splits.value > 1 ? tiling.splits.value * rows * tiling.padded_columns : 0;
  const std::int64_t weights = packed_count(problem.weights, tiling.panel.value);
  return shares + weights <= kMaxIndex &&
         shares * sizeof(float) + weights * size_of(packed_type(problem)) <= device.max_allocation;
}

using Numbers = std::array<std::int64_t, 11>;

Numbers numbers_of(const Problem& problem, const Schedule& schedule) {
  const Tile& tile = schedule.tile;
  const Tiling tiling = tiling_of(problem.product, schedule);
  return {tile.rows,          tile.vectors,      tile.lanes,          tile.depth,
          tile.items_down,    tile.items_across, tile.calls_epilogue, schedule.group,
          tiling.panel.value, tiling.band.value, tiling.split_depth};
}

Numbers numbers_of(const Problem& problem, const MmaSchedule& schedule) {
  const MmaTile& tile = schedule.tile;
  return {tile.octets,
          tile.panels,
          tile.warps_down,
          tile.warps_across,
          tile.warps_deep,
          tile.slices,
          tile.stages,
          tile.passes,
          split_depth(problem, schedule),
          static_cast<int>(tile.feed)};
}

Numbers numbers_of(const Problem& /*problem*/, const DepthwiseSchedule& schedule) {
  return {schedule.pixels, schedule.lanes};
}

}  // namespace

Form default_form(const Problem& problem, const DeviceInfo& device) {
  if (const auto depthwise = depthwise_schedule_for(problem, device)) {
    return {std::make_shared<const Problem>(problem), *depthwise};
  }
  if (const auto mma = mma_estimate_for({&problem, 1}, device)) {
    return {std::make_shared<const Problem>(problem), mma->schedule};
  }
  const auto stepped = with_best_step(problem, device);
  return {stepped, schedule_for(*stepped, device)};
}

std::vector<Form> candidate_forms(const Layer& layer, const DeviceInfo& device) {
  std::vector<Form> forms;
  std::set<std::string> seen;
  const auto add = [&](Form form) {
    if (seen.insert(id_of(form)).second) forms.push_back(std::move(form));
  };
  add(default_form(layer.problems.front(), device));
  for (const Problem& method : layer.problems) {
    const auto problem = std::make_shared<const Problem>(method);
    for (const auto& schedule : depthwise_candidates(method)) add({problem, schedule});
    for (const auto& schedule : mma_candidates(method, device)) add({problem, schedule});
    for (const auto& stepped : {with_best_step(method, device), problem}) {
      for (const Schedule& schedule : candidate_schedules(*stepped, device)) {
        if (is_within_limits(*stepped, schedule, device)) add({stepped, schedule});
      }
    }
  }
  return forms;
}

std::string id_of(const Form& form) {
  const Problem& problem = *form.problem;
  const Numbers numbers = std::visit(
      [&](const auto& schedule) { return numbers_of(problem, schedule); }, form.schedule);
  std::string id{static_cast<char>(form.schedule.index()), static_cast<char>(problem.sliding),
                 static_cast<char>(problem.step)};
  return id.append(reinterpret_cast<const char*>(numbers.data()), sizeof numbers);
}

std::string name_of(const Form& form) {
  return std::visit([&](const auto& schedule) { return name_of(*form.problem, schedule); },
                    form.schedule);
}

std::unique_ptr<IFunction> make_product(const Form& form, const Operand& weights,
                                        const Device& device) {
  return std::visit(
      [&](const auto& schedule) { return make_product(*form.problem, schedule, weights, device); },
      form.schedule);
}

DeviceInfo plain(DeviceInfo device) {
  device.matrix_units = MatrixUnits::NONE;
  device.has_half = device.has_byte_dot = false;
  return device;
}

std::string circumstances(const DeviceInfo& device) {
  return message("{} {:d}{:d}{:d}{:d}{:d}{:d} {} {} {} {} {}\n{}", source_digest(), device.is_cpu,
                 device.has_local_memory, device.splits_float32, device.has_half,
                 device.has_byte_dot, device.has_warpgroups, static_cast<int>(device.matrix_units),
                 device.compute_units, device.float_lanes, device.max_work_group,
                 device.local_bytes, device.extensions);
}

}  // namespace weft::opencl::dense
