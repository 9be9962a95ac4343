// Independent convolutions in one launch; see `multiply_siblings` in mma.cl.
#include <algorithm>

#include "compute/message.hpp"
#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/members.hpp"
#include "kernels_cl/dense/mma_arguments.hpp"
#include "kernels_cl/dense/mma_costs.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/trial.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/runtime/slots.hpp"

namespace weft::opencl::dense {
namespace {

// Where a member's tensors are in the signature of all.
struct Ports {
  std::size_t first_input;
  std::size_t output;
};

// In the order of `Problems`, so that the longest jobs start first.
struct Family {
  std::vector<Problem> problems;
  std::vector<Ports> ports;

  void add(Problem problem, Ports place) {
    const auto is_deeper = [&](const Problem& other) {
      return other.product.depth >= problem.product.depth;
    };
    const auto index = std::ranges::count_if(problems, is_deeper);
    ports.insert(ports.begin() + index, place);
    problems.insert(problems.begin() + index, std::move(problem));
  }
};

struct Place {
  Divisor tiles;
  std::uint32_t first_group = UINT32_MAX;
};

// mma.cl mirrors this.
struct Siblings {
  std::array<MmaProduct, kMostSiblings> products;
  std::array<Place, kMostSiblings> places;
};

class SiblingFunction final : public IFunction {
 public:
  SiblingFunction(Family family, const MmaSchedule& schedule, const Signature& signature,
                  const Device& device)
      : ports_(std::move(family.ports)),
        type_(family.problems[0].type),
        bias_type_(family.problems[0].bias_type),
        multiply_(kernel_for_group(device, program_for(family.problems, schedule, device.info()),
                                   "multiply_siblings", schedule.tile.items())) {
    const MmaTile& tile = schedule.tile;
    const std::int64_t depth = split_depth(family.problems[0], schedule);
    std::uint32_t groups = 0;
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      const Constant& weights = *signature.inputs[ports_[i].first_input + 1].constant;
      const MmaOperands own(family.problems[i], weights, tile, depth, device, false);
      weights_.push_back(own.weights);
      if (const Problem& problem = family.problems[i]; problem.coding)
        rules_.at(i) =
            codings_.emplace_back(problem, device, column_sums(problem, weights)).rules();
      arguments_.products.at(i) = own.product;
      arguments_.products.at(i).first_slot = slot_count_;
      arguments_.places.at(i) = {Divisor(own.tiles), groups};
      slot_count_ += own.slots;
      groups += own.tiles * own.product.splits;
    }
    grid_ = Grid::linear(std::int64_t{groups} * tile.items(), tile.items());
  }

  void run(const Invocation& call) override {
    std::array<Handle, std::size_t{4} * kMostSiblings> tensors{};
    std::array<Handle, kMostSiblings> tables{};
    std::ranges::transform(codings_, tables.begin(), &DeviceCoding::table);
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      const Buffer* inputs = &call.inputs[ports_[i].first_input];
      MmaProduct& product = arguments_.products.at(i);
      tensors.at(4 * i) = open(inputs[0], type_, product.x);
      tensors.at(4 * i + 1) = {weights_[i]->buffer().base};
      tensors.at(4 * i + 2) =
          open(product.has_bias ? inputs[2] : Buffer{}, bias_type_, product.bias);
      tensors.at(4 * i + 3) = open(call.outputs[ports_[i].output], type_, product.y);
    }
    const auto launch = [&](const auto&... handles) {
      const Handle slots{lend_slots(call, slot_count_)};
      if (codings_.empty()) return multiply_.launch(call, grid_, arguments_, handles..., slots);
      multiply_.launch(call, grid_, arguments_, handles..., slots, rules_, tables[0], tables[1],
                       tables[2]);
    };
    std::apply(launch, tensors);
  }

 private:
  std::vector<Ports> ports_;
  DataType type_;
  DataType bias_type_;
  Kernel multiply_;
  Siblings arguments_ = Siblings();
  Grid grid_{};
  std::vector<std::shared_ptr<const Memory>> weights_;
  std::vector<DeviceCoding> codings_;
  ChainRules rules_;
  std::int64_t slot_count_ = 0;
};

bool share_a_program(const Problem& a, const Problem& b) {
  const auto same = [](const Elementwise::Step& x, const Elementwise::Step& y) {
    return x.op == y.op && x.x == y.x && x.y == y.y && x.alpha == y.alpha && x.beta == y.beta;
  };
  return a.type == b.type && a.bias_type == b.bias_type &&
         std::ranges::equal(a.activation.steps, b.activation.steps, same);
}

Family settled_family(const std::vector<Member>& members, Signature& signature) {
  Family family;
  Ports ports{0, 0};
  for (Member member : members) {
    std::vector<Operand>& inputs = member.signature.inputs;
    const auto first = signature.inputs.begin() + static_cast<std::ptrdiff_t>(ports.first_input);
    settle_pixels(signature.outputs[ports.output]);
    member.signature.outputs[0] = signature.outputs[ports.output];
    std::copy_n(first, inputs.size(), inputs.begin());
    family.add(settled_problem(member), ports);
    std::ranges::copy(inputs, first);
    ports = {ports.first_input + inputs.size(), ports.output + 1};
  }
  return family;
}

}  // namespace

std::optional<Fusion> fuse_siblings(const std::vector<Member>& members, const Device& device) {
  if (members.size() > kMostSiblings) return std::nullopt;
  Fusion fusion;
  Family family;
  double apart = -kLaunchCycles;
  for (const Member& member : members) {
    const std::optional<Problem> problem = plain_problem(member);
    const auto alone = problem ? estimate_alone(*problem, device) : std::nullopt;
    if (!alone) return std::nullopt;
    if (!family.problems.empty() && !share_a_program(family.problems[0], *problem)) {
      return std::nullopt;
    }
    family.add(*problem, {});
    apart += alone->cycles + kLaunchCycles;
    fusion.outputs.push_back(member.signature.outputs[0]);
  }
  const std::optional<MmaEstimate> together = mma_estimate_for(family.problems, device.info());
  if (!together || together->cycles >= apart ||
      !passes_trial(family.problems[0], together->schedule.tile, device))
    return std::nullopt;

  fusion.select = [members, schedule = together->schedule, &device](Signature signature) {
    Family settled = settled_family(members, signature);
    return Selection{
        .kernel = message("{} x {}", members.size(), name_of(settled.problems[0], schedule)),
        .signature = std::move(signature),
        .make = [settled, schedule, &device](const Signature& accepted) {
          return std::make_unique<SiblingFunction>(settled, schedule, accepted, device);
        }};
  };
  return fusion;
}

}  // namespace weft::opencl::dense
