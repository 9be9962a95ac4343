// Cooley and Tukey's factoring, with each stage as a matrix product.
#include <cmath>
#include <complex>
#include <numbers>
#include <tuple>

#include <weft/layer.hpp>
#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/fourier.hpp>

#include "compute/budget.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/nodes/exact_product.hpp"
#include "graph/nodes/precision.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

// A prime's stage is one matrix, which takes 64 MiB at this size.
constexpr std::int64_t kMaxPrime = 2048;

// Estimates: below these sizes, a stage's passes over memory cost more than its product.
constexpr std::int64_t kMostUnfactored = 128;
constexpr std::int64_t kMostPerStage = 32;

// The size of the first stage; `n` for the last.
std::int64_t first_factor(std::int64_t n) {
  if (n <= kMostUnfactored) return n;
  std::int64_t best = 1;
  for (std::int64_t factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0 && (best == 1 || factor <= kMostPerStage)) best = factor;
  }
  return best == 1 ? n : best;
}

void check_length(std::int64_t length) {
  require(length > 0 && length <= INT32_MAX, "dft: the length is {}; expected 1 to {}", length,
          INT32_MAX);
  std::int64_t rest = length;
  for (std::int64_t factor = 2; factor <= kMaxPrime; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  require(rest == 1, "dft: the length is {}; expected one with no prime factor above {}", length,
          kMaxPrime);
}

class Transform {
 public:
  Transform(bool inverse, std::int64_t length)
      : sign_(inverse ? 1 : -1), gain_(inverse ? 1 / static_cast<double>(length) : 1) {}

  // From [rows, parts, n] to [rows, n, 2].
  Value operator()(const Value& x) const {
    const Shape shape = x.shape();
    const auto [rows, parts, n] = std::tuple(shape[0], shape[1], shape[2]);
    const std::int64_t a = first_factor(n);
    const std::int64_t b = n / a;
    if (b == 1) {
      auto product = std::make_unique<ExactProduct>(make_node(MatMul{}), ConvolutionMethod::GEMM);
      const Values operands{reshape(x, {rows, parts * n}), matrix(parts, n, gain_)};
      return reshape(add_node(std::move(product), operands).front(), {rows, n, 2});
    }
    // Sample j b + l goes to bin m a + k: first j to k for each l, then l to m for each k.
    const Value first = matmul(transpose(matrix(parts, a, 1)), reshape(x, {rows, parts * a, b}));
    const Value second =
        (*this)(reshape(twiddled(reshape(first, {rows, a, 2, b})), {rows * a, 2, b}));
    return reshape(transpose(reshape(second, {rows, a, b, 2}), {0, 2, 1, 3}), {rows, n, 2});
  }

 private:
  // The k-th power of the n-th root of unity; exact on the axes.
  std::complex<double> root(std::int64_t k, std::int64_t n) const {
    const double angle = sign_ * 2 * std::numbers::pi * static_cast<double>(k % n);
    const std::complex<double> value = std::polar(1.0, angle / static_cast<double>(n));
    if (4 * k % n != 0) return value;
    return {std::round(value.real()), std::round(value.imag())};
  }

  // A whole transform of n points in real numbers: [parts n, n 2].
  Value matrix(std::int64_t parts, std::int64_t n, double gain) const {
    require_room_for(parts * n * 2 * n * sizeof(float));
    spend_work(8 * static_cast<double>(parts * n * n));
    std::vector<std::complex<double>> roots(n);
    for (std::int64_t k = 0; k < n; ++k) roots[k] = root(k, n) * gain;
    std::vector<float> values;
    for (std::int64_t row = 0; row < parts * n; ++row) {
      for (std::int64_t k = 0; k < n; ++k) {
        const std::complex<double> weight = roots[row * k % n];
        values.push_back(static_cast<float>(row < n ? weight.real() : -weight.imag()));
        values.push_back(static_cast<float>(row < n ? weight.imag() : weight.real()));
      }
    }
    return Tensor({parts * n, 2 * n}, values);
  }

  // [rows, a, 2, b], with element (k, l) times the root of k l among a b.
  Value twiddled(const Value& x) const {
    const std::int64_t a = x.shape()[1];
    const std::int64_t b = x.shape()[3];
    std::vector<float> cosines(a * b);
    std::vector<float> sines(a * 2 * b);
    for (std::int64_t k = 0; k < a; ++k) {
      for (std::int64_t l = 0; l < b; ++l) {
        const std::complex<double> factor = root(k * l, a * b);
        cosines[k * b + l] = static_cast<float>(factor.real());
        sines[2 * k * b + l] = static_cast<float>(-factor.imag());
        sines[(2 * k + 1) * b + l] = static_cast<float>(factor.imag());
      }
    }
    return x * Tensor({a, 1, b}, cosines) + reverse(x, {2}) * Tensor({a, 2, b}, sines);
  }

  double sign_;
  double gain_;
};

// The real part of its inverse is that of the whole spectrum: a bin also stands for its mirror
// image.
Value with_mirrors(const Value& bins, std::int64_t length) {
  std::vector<float> counts(length / 2 + 1, 2);
  counts.front() = 1;
  if (length % 2 == 0) counts.back() = 1;
  return crop(bins, {{0}, {std::ssize(counts)}}) * Tensor({std::ssize(counts)}, counts);
}

Value add_dft(const Value& x, const DftOptions& options) {
  const Shape shape = x.shape();
  const int last = shape.rank() - 1;
  const int axis = resolve_axis(options.axis, shape.rank());
  const bool to_reals = options.one_sided && options.inverse;
  const bool from_reals = options.one_sided && !options.inverse;
  require(axis != last, "dft: axis is {}; the last one holds the parts of a number", options.axis);
  require(shape[last] == 1 || (shape[last] == 2 && !from_reals),
          "dft: the input has shape {}; expected a last axis of {}", shape,
          from_reals ? "1" : "1 or 2");
  const std::int64_t length =
      options.length.value_or(to_reals ? 2 * (shape[axis] - 1) : shape[axis]);
  check_length(length);
  require_room_for(3 * sizeof(float) * length);  // The first stage's table of roots.
  spend_work(2 * kPlainStep * static_cast<double>(length));

  Dims order;
  Dims back;
  Shape result;
  for (int other = 0; other < last; ++other) {
    back.push_back(other == axis ? last - 1 : order.rank());
    if (other == axis) continue;
    order.push_back(other);
    result.push_back(shape[other]);
  }
  const std::int64_t rows = result.product();
  order.push_back(last);
  order.push_back(axis);
  back.push_back(last);

  Value signal = transpose(x, order);
  if (to_reals) signal = with_mirrors(signal, length);
  signal = reshape(crop(signal, {{0}, {length}}), {rows, shape[last], length});
  result.push_back(from_reals ? length / 2 + 1 : length);
  result.push_back(to_reals ? 1 : 2);
  const Value whole = Transform(options.inverse, length)(signal);
  return transpose(reshape(crop(whole, {{0, 0}, {result[-2], result[-1]}}), result), back);
}

}  // namespace

Value dft(const Value& x, const DftOptions& options) {
  require_type(x.info(), "dft: the input", {DataType::F32, DataType::F16, DataType::BF16});
  require_rank(x.info(), "dft: the input", 2, kMaxRank);
  const auto build = [options](const Values& in) -> Values {
    return {cast(add_dft(widened(in[0]), options), in[0].info().type)};
  };
  return add_layer({.build = build, .type = "dft"}, {x}).front();
}

}  // namespace weft
