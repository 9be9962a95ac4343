// Squeeze-and-excite in one launch; see excite.cl.
#include <algorithm>
#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/members.hpp"
#include "kernels_cl/dense/mma_costs.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/dense/window_table.hpp"
#include "kernels_cl/items.hpp"

namespace weft::opencl::dense {
namespace {

constexpr int kItems = 256;
constexpr std::size_t kManyBytesPerUnit = 48 << 10;  // Of x, which then needs more loads in flight.
constexpr std::int64_t kVectorBytes = 16;
constexpr std::int64_t kShortestSlice = 4;  // Vectors, so that loads use whole sectors.
constexpr std::int64_t kLeastShare = 512;   // The vectors of the second product worth a group.
constexpr double kGroupBytesPerCycle = 20;  // What one group reads of the cache, on an H100.

// excite.cl mirrors this.
struct Excite {
  struct Step {
    Divisor vectors;
    std::uint32_t rows;
    std::int32_t pitch;
  };

  std::int64_t x = 0, pooled = 0, y = 0;
  Step mean, squeeze, expand;
  std::uint32_t pixels, pixels_of_group;
  std::int32_t x_pitch = 0, y_pitch = 0;
};

struct Excitation {
  Member squeeze;
  Member expand;
  std::array<Problem, 2> problems;
  int lanes;
  Excite arguments = Excite();
  Grid grid = {};
};

Kernel kernel_of(const Excitation& plan, const Device& device) {
  const Program program =
      excitation_program(plan.problems[0], plan.squeeze.conv.epilogue.activation,
                         plan.expand.conv.epilogue.activation, plan.lanes, kItems);
  return kernel_for_group(device, program, "excite", kItems);
}

// A driver may give the kernel smaller groups than the device has. NVIDIA's does not, so its
// program is built later, with the others.
bool can_run(const Excitation& plan, const Device& device) try {
  if (device.info().matrix_units != MatrixUnits::PTX) kernel_of(plan, device);
  return true;
} catch (const Error& error) {
  pass_on_fault(error);
  return false;
}

class ExciteFunction final : public IFunction {
 public:
  ExciteFunction(const Excitation& plan, const Device& device)
      : type_(plan.problems[0].type),
        arguments_(plan.arguments),
        grid_(plan.grid),
        kernel_(kernel_of(plan, device)) {
    TableLine biases;
    for (const int i : {0, 1}) {
      const Member& member = i == 0 ? plan.squeeze : plan.expand;
      const Problem& problem = plan.problems.at(i);
      weights_.at(i) = upload_panels(problem, round_up(problem.product.columns, plan.lanes),
                                     *member.signature.inputs[1].constant, device);
      const TableLine own = epilogue_lines(member).front();
      biases.insert(biases.end(), own.begin(), own.end());
      biases.resize(round_up(std::ssize(biases), plan.lanes));
    }
    biases_ = upload(biases, device);
  }

  void run(const Invocation& call) override {
    const Handle x = open(call.inputs[0], type_, arguments_.x);
    const Handle pooled = open(call.inputs[1], type_, arguments_.pooled);
    const Handle y = open(call.outputs[0], type_, arguments_.y);
    kernel_.launch(call, grid_, arguments_, x, pooled, open(*weights_[0]), open(*weights_[1]),
                   open(biases_), y);
  }

 private:
  DataType type_;
  Excite arguments_;
  Grid grid_;
  Kernel kernel_;
  std::array<std::shared_ptr<const Memory>, 2> weights_;
  Memory biases_;
};

std::uint32_t pixels_of(const TensorInfo& image) { return image.shape[2] * image.shape[3]; }

// Each group repeats the squeeze, so there are only as many as fill the device: first slices of
// the channels, which share out the second product, and then ranges of the pixels.
void share_out(Excitation& plan, const TensorInfo& x, const TensorInfo& pooled, int units) {
  const std::uint32_t hidden = plan.problems[0].product.columns;
  const std::uint32_t channels = plan.problems[1].product.columns;
  const std::int64_t vectors = channels / plan.lanes;
  const std::int64_t wanted = std::int64_t{units} * (x.bytes() > kManyBytesPerUnit * units ? 3 : 1);
  const std::int64_t groups = std::max<std::int64_t>(wanted / x.shape[0], 1);
  const std::int64_t least = std::max(ceil_div(vectors, groups), ceil_div(kLeastShare, hidden));
  const std::int64_t slice = std::min(round_up(least, kShortestSlice), vectors);
  const std::int64_t slices = ceil_div(vectors, slice);
  const std::int64_t range = round_up(ceil_div(pixels_of(x), groups / slices), kItems / slice);
  plan.arguments = {.mean = {Divisor(vectors), pixels_of(pooled), 0},
                    .squeeze = {Divisor(ceil_div(hidden, plan.lanes)), channels,
                                static_cast<std::int32_t>(round_up(hidden, plan.lanes))},
                    .expand = {Divisor(slice), hidden, static_cast<std::int32_t>(channels)},
                    .pixels = pixels_of(x),
                    .pixels_of_group = static_cast<std::uint32_t>(range)};
  plan.grid = {{slices * kItems, ceil_div(pixels_of(x), range), x.shape[0]}, {kItems, 1, 1}};
}

// Against three launches: both products and the multiplication. A mean of several pixels is a
// fourth.
bool is_faster(const Excite& work, std::int64_t images, const DeviceInfo& device) {
  double vectors = 0;
  for (const Excite::Step& step : {work.mean, work.squeeze, work.expand}) {
    vectors += static_cast<double>(step.vectors.value) * step.rows;
  }
  const double cycles =
      ceil_div(images, device.compute_units) * vectors * kVectorBytes / kGroupBytesPerCycle;
  const int saved_launches = work.mean.rows > 1 ? 3 : 2;
  return cycles < saved_launches * step_cycles(0, 0, device);
}

}  // namespace

std::optional<Fusion> fuse_excitation(const TensorInfo& x, const TensorInfo& pooled,
                                      const Member& squeeze, const Member& expand,
                                      const Device& device) {
  const DeviceInfo& info = device.info();
  const std::optional<Problem> first = plain_problem(squeeze);
  const std::optional<Problem> second = plain_problem(expand);
  if (info.is_cpu || !info.has_local_memory || !first || !second) return std::nullopt;
  const int lanes = static_cast<int>(kVectorBytes / size_of(x.type));
  const auto is_a_matrix = [&](const Member& member) {
    const Shape& filters = member.signature.inputs[1].shape;
    return member.conv.groups == 1 && filters[2] * filters[3] == 1 &&
           pixels_of(member.signature.outputs[0]) == 1 && filters[0] <= kItems * lanes &&
           std::ranges::all_of(member.conv.padding, [](std::int64_t side) { return side == 0; });
  };
  if (!is_a_matrix(squeeze) || !is_a_matrix(expand) || x.shape[1] % lanes != 0 || x.count() == 0 ||
      pooled.count() == 0 || std::max(x.count(), pooled.count()) > kMaxIndex ||
      std::cmp_greater(pixels_of(pooled), kItems * lanes) || x.shape[0] > kMostOuterGroups ||
      std::cmp_greater(kItems, info.max_work_group) ||
      2 * sizeof(float) * kItems * lanes > info.local_bytes) {
    return std::nullopt;
  }
  Excitation plan{squeeze, expand, {*first, *second}, lanes};
  share_out(plan, x, pooled, info.compute_units);
  if (!is_faster(plan.arguments, x.shape[0], info) || !can_run(plan, device)) return std::nullopt;

  const auto select = [plan, &device](Signature signature) {
    Excitation settled = plan;
    settled.arguments.x_pitch = settle_pixels(signature.inputs[0], plan.lanes);
    settled.arguments.mean.pitch = settle_pixels(signature.inputs[1], plan.lanes);
    settled.arguments.y_pitch = settle_pixels(signature.outputs[0], plan.lanes);
    return Selection{.kernel = "squeeze and excite",
                     .signature = std::move(signature),
                     .make = [settled, &device](const Signature& /*accepted*/) {
                       return std::make_unique<ExciteFunction>(settled, device);
                     }};
  };
  return Fusion{{x}, select};
}

}  // namespace weft::opencl::dense
