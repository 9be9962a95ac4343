// A convolution with the window and the mean that follow it; see mma_patches.cl.
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/members.hpp"
#include "kernels_cl/dense/mma_arguments.hpp"
#include "kernels_cl/dense/mma_costs.hpp"
#include "kernels_cl/dense/patch_window.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/trial.hpp"
#include "kernels_cl/dense/window_table.hpp"

namespace weft::opencl::dense {
namespace {

// All that is known once the fusion is decided.
struct Chain {
  Member first;
  std::optional<Member> depthwise;
  PatchWindow window;
  PatchSchedule schedule;
};

class PatchFunction final : public IFunction {
 public:
  PatchFunction(const Chain& chain, const Problem& problem, std::int32_t y_pitch,
                const Device& device)
      : type_(problem.type),
        multiply_(kernel_for_group(
            device, program_for(problem, chain.schedule, chain.window, device.info()),
            "multiply_patches", chain.schedule.tile.items())),
        operands_(problem, *chain.first.signature.inputs[1].constant, chain.schedule.tile,
                  problem.product.depth, device),
        patches_(chain.window, chain.schedule),
        coding_({problem.coding.get(), chain.depthwise ? chain.depthwise->coding.get() : nullptr},
                device),
        table_(upload(window_table(chain.first, chain.depthwise, chain.schedule.tile), device)) {
    MmaProduct& product = operands_.product;
    product.y_pitch = y_pitch;
    const std::int64_t images = problem.product.images();
    const int items = chain.schedule.tile.items();
    const std::int64_t tiles = images * chain.schedule.patches() * product.tiles_across.value;
    grid_ = {{tiles * items, problem.product.matrices, 1}, {items, 1, 1}};
  }

  void run(const Invocation& call) override {
    MmaProduct& product = operands_.product;
    const Handle x = open(call.inputs[0], type_, product.x);
    const Handle y = open(call.outputs.front(), type_, product.y);
    const Handle means = open(call.outputs.back(), type_, patches_.means);
    const auto launch = [&](const auto&... outputs) {
      coding_.launch(multiply_, call, grid_, product, patches_, x, operands_.weights_handle(),
                     open(table_), outputs...);
    };
    call.outputs.size() > 1 ? launch(y, means) : launch(y);
  }

 private:
  DataType type_;
  Kernel multiply_;
  MmaOperands operands_;
  Patches patches_;
  ChainCoding coding_;
  Memory table_;
  Grid grid_{};
};

Selection select_chain(const Chain& chain, Signature signature, const Device& device) {
  const Problem problem = first_problem(chain.first, signature.inputs[0]);
  const PatchWindow& window = chain.window;
  std::string kernel = name_of(problem, MmaSchedule{chain.schedule.tile});
  if (chain.depthwise) kernel += " > depthwise";
  if (window.is_maximum && window.geometry.size[0] > 1) kernel += " > max pool";
  std::int32_t y_pitch = 0;
  if (window.gives_pixels) y_pitch = settle_pixels(signature.outputs.front());
  if (window.gives_means) {
    TensorInfo& means = signature.outputs.back();
    means = means.rank() == 2 ? means.row_major() : means.channels_last();
    kernel += " > mean";
  }
  return {.kernel = std::move(kernel),
          .signature = std::move(signature),
          .make = [chain, problem, y_pitch, &device](const Signature& /*accepted*/) {
            return std::make_unique<PatchFunction>(chain, problem, y_pitch, device);
          }};
}

}  // namespace

std::optional<Fusion> fuse_sequel(const Member& first, const Sequel& sequel, const Device& device) {
  const std::optional<Problem> problem = plain_problem(first);
  const TensorInfo& between = first.signature.outputs[0];
  const std::optional<PatchWindow> window = problem ? window_of(sequel, between) : std::nullopt;
  const auto alone = window ? mma_estimate_for({&*problem, 1}, device.info()) : std::nullopt;
  const auto schedule = alone ? patch_schedule_for(*problem, *window, device.info()) : std::nullopt;
  if (!schedule) return std::nullopt;

  const Member* depthwise = std::get_if<Member>(&sequel.window);
  const TensorInfo& last = depthwise != nullptr ? depthwise->signature.outputs[0] : between;
  const auto image = [&](std::int64_t height, std::int64_t width) {
    return TensorInfo(last.type, {last.shape[0], last.shape[1], height, width}, last.quantization);
  };
  const auto step_over = [&](std::size_t bytes) { return step_cycles(bytes, 0, device.info()); };
  const TensorInfo pixels = image(window->geometry.output[0], window->geometry.output[1]);
  const TensorInfo means = image(schedule->patches(), 1);
  double apart = alone->cycles;
  if (sequel.window.index() > 0) apart += window_cycles(*window, between, device.info());
  if (sequel.gives_means) apart += step_over(pixels.bytes());
  if (sequel.gives_means && schedule->patches() > 1) apart -= step_over(means.bytes());
  if (schedule->cycles >= apart || !passes_trial(*problem, schedule->tile, device))
    return std::nullopt;

  Fusion fusion;
  if (sequel.gives_pixels) fusion.outputs.push_back(pixels);
  if (sequel.gives_means) fusion.outputs.push_back(means);
  Chain chain{first, std::nullopt, *window, *schedule};
  if (depthwise != nullptr) chain.depthwise = *depthwise;
  fusion.select = [chain, &device](Signature signature) {
    return select_chain(chain, std::move(signature), device);
  };
  return fusion;
}

}  // namespace weft::opencl::dense
