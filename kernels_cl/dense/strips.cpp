#include "kernels_cl/dense/strips.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/mma_schedule.hpp"

namespace weft::opencl::dense {
namespace {

constexpr std::int64_t kStripWidth = 8;

}  // namespace

bool suits_strips(const Problem& problem) {
  const Product& product = problem.product;
  const auto is_usual = [](const WindowAxis& axis) {
    return axis.taps.value == 3 && axis.stride == 1 && axis.dilation == 1 && axis.before <= 1;
  };
  const WindowAxis& down = product.window[1];
  return is_usual(product.window[0]) && is_usual(down) &&
         product.row_axes[1].extent.value + 2 == down.input + 2 * down.before &&
         product.channels.value % slice_steps(problem.type) == 0 &&
         copied_bytes({&problem, 1}) == 16 && stacked_rows(problem) <= kMaxIndex;
}

// The line of padding above a strip is also the one below the strip before it.
Strips strips_of(const Problem& problem) {
  const Product& product = problem.product;
  const std::uint32_t width = product.row_axes[0].extent.value;
  return {.lines = Divisor(round_up(product.window[1].input + 1, problem.pool)),
          .across = Divisor(ceil_div(width, kStripWidth)),
          .width = width / problem.pool,
          .height = product.row_axes[1].extent.value / problem.pool};
}

std::int64_t stacked_rows(const Problem& problem) {
  const Strips strips = strips_of(problem);
  return kStripWidth * strips.lines.value * strips.across.value * problem.product.images();
}

}  // namespace weft::opencl::dense
