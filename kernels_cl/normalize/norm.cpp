#include "compute/elementwise/broadcast.hpp"
#include "compute/normalize/normalize.hpp"
#include "kernels_cl/first_refusal.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/narrow.hpp"
#include "kernels_cl/normalize/team.hpp"
#include "norm.cl.hpp"
#include "team.cl.hpp"

namespace weft::opencl {
namespace {

// Estimates. A slice is cut once a member would have more elements than this, so that a few long
// slices still fill a device; but every piece reads the moments of all others.
constexpr std::int64_t kMostPerMember = 32;
constexpr std::int64_t kLeastPiece = 2048;
constexpr std::int64_t kMostPieces = 256;

// `Norm` of norm.cl.
struct Arguments {
  std::uint32_t slices, length, groups, width, repeat, period;
  std::uint32_t pieces, piece;
  std::uint32_t team, parameters, centred;
  float weight, epsilon, least;
};

Arguments arguments_for(const Normalize& op, const NormLayout& layout, const Teams& teams,
                        std::int64_t parameters) {
  const NormFormula formula = formula_of(op, layout);
  const std::int64_t size = layout.length * layout.width;
  const std::int64_t piece =
      std::max({teams.size * kMostPerMember, kLeastPiece, ceil_div(size, kMostPieces)});
  return {.slices = narrow(layout.outer * layout.groups),
          .length = narrow(layout.length),
          .groups = narrow(layout.groups),
          .width = narrow(layout.width),
          .repeat = narrow(layout.repeat),
          .period = narrow(layout.period),
          .pieces = narrow(ceil_div(size, piece)),
          .piece = narrow(piece),
          .team = teams.size,
          .parameters = narrow(parameters),
          .centred = formula.centred,
          .weight = formula.weight,
          .epsilon = formula.epsilon,
          .least = formula.least};
}

class TeamNorm final : public IFunction {
 public:
  TeamNorm(const Normalize& op, const NormLayout& layout, const Signature& signature,
           const Device& device)
      : kernel_(device, Program{kTeamCl, kNormCl}.define_storage("T", signature.inputs[0].type),
                "normalize_slices"),
        teams_(layout.length * layout.width, layout.width > 1 ? 1 : layout.groups, device, kernel_),
        arguments_(arguments_for(op, layout, teams_, std::ssize(signature.inputs) - 1)) {}

  std::size_t scratch_bytes(int /*threads*/) const override {
    return arguments_.pieces > 1 ? team_count() * 2 * sizeof(float) : 0;
  }

  void run(const Invocation& call) override {
    const bool whole = arguments_.pieces == 1;
    // The kernel does not touch what stands in for a buffer that it lacks.
    const auto launch = [&](std::int32_t measures, std::int32_t writes) {
      kernel_.launch(call, teams_.grid(team_count()), call.inputs[0],
                     call.inputs[arguments_.parameters > 0 ? 1 : 0], call.inputs.back(),
                     call.outputs[0], whole ? call.outputs[0] : call.scratch, arguments_, measures,
                     writes);
    };
    launch(1, whole ? 1 : 0);
    if (!whole) launch(0, 1);
  }

 private:
  std::int64_t team_count() const { return std::int64_t{arguments_.slices} * arguments_.pieces; }

  Kernel kernel_;
  Teams teams_;
  Arguments arguments_;
};

}  // namespace

template <>
Selection select(const Normalize& op, Signature signature, const Device& device) {
  const std::string refusal =
      first_refusal({float_lanes_refusal(signature), item_count_refusal(signature.outputs[0])});
  if (!refusal.empty()) return {refusal};
  const NormLayout layout = settle_layouts(op, signature);
  return {.kernel = "team norm",
          .signature = std::move(signature),
          .make = [op, layout, &device](const Signature& accepted) {
            return std::make_unique<TeamNorm>(op, layout, accepted, device);
          }};
}

}  // namespace weft::opencl
