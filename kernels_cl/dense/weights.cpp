#include "kernels_cl/dense/weights.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/fragments.hpp"

namespace weft::opencl::dense {
namespace {

// A line is the columns of one step of one matrix.
Shape lines_of(const TensorInfo& weights) { return weights.shape.slice(0, weights.rank() - 1); }

std::int64_t depth_of(const Problem& problem) {
  const Shape lines = lines_of(problem.weights);
  return lines.slice(lines.rank() - problem.step_axes, lines.rank()).product();
}

std::vector<const std::byte*> line_starts(const TensorView& weights) {
  std::vector<const std::byte*> lines;
  for_each_index(lines_of(weights.info),
                 [&](const Dims& index) { lines.push_back(address_of(weights, index)); });
  return lines;
}

template <class Bits>
void pack_on_host(const TensorView& from, std::int64_t depth, std::int64_t panel, Bits* to) {
  constexpr std::int64_t kBlock = 32;  // Steps that are transposed together, within the L1 cache.
  const std::vector<const std::byte*> lines = line_starts(from);
  const std::int64_t columns = from.info.shape[-1];
  const std::int64_t stride = from.info.strides[-1];
  for (std::int64_t matrix = 0; matrix < std::ssize(lines); matrix += depth) {
    for (std::int64_t first = 0; first < columns; first += panel, to += depth * panel) {
      for (std::int64_t block = 0; block < depth; block += kBlock) {
        for (std::int64_t column = 0; column < std::min(panel, columns - first); ++column) {
          for (std::int64_t step = block; step < std::min(block + kBlock, depth); ++step) {
            to[step * panel + column] =
                weight_at<Bits>(lines[matrix + step], (first + column) * stride);
          }
        }
      }
    }
  }
}

Tensor packed(const TensorView& weights, std::int64_t depth, std::int64_t panel) {
  Tensor result(TensorInfo{weights.info.type, {packed_count(weights.info, panel)}});
  if (weights.info.type == DataType::F32) {
    pack_on_host(weights, depth, panel, static_cast<float*>(result.data));
  } else {
    pack_on_host(weights, depth, panel, static_cast<std::uint16_t*>(result.data));
  }
  return result;
}

}  // namespace

std::int64_t packed_count(const TensorInfo& weights, std::int64_t panel) {
  return lines_of(weights).product() * round_up(weights.shape[-1], panel);
}

std::shared_ptr<const Memory> upload_panels(const Problem& problem, std::int64_t panel,
                                            const Constant& constant, const Device& device) {
  const TensorInfo& view = problem.weights;
  const std::string format = message("panels of {} from {} {}", panel, view.shape, view.strides);
  return upload_packed(device, constant, format, [&](const Tensor& values) {
    return packed({values.data, view}, depth_of(problem), panel);
  });
}

std::shared_ptr<const Memory> upload_fragments(const Problem& problem, const Constant& constant,
                                               const Device& device) {
  const TensorInfo& view = problem.weights;
  const std::string format = message("fragments from {} {}", view.shape, view.strides);
  return upload_packed(device, constant, format, [&](const Tensor& values) {
    return pack_fragments(view, line_starts({values.data, view}), problem.product.depth);
  });
}

PackedWeights::PackedWeights(const Problem& problem, std::int64_t panel, const Operand& operand,
                             const Device& device, const Program& program)
    : element_bytes_(size_of(operand.type)) {
  const TensorInfo& view = problem.weights;
  if (operand.packed) {
    constant_ = upload_panels(problem, panel, *operand.constant, device);
    return;
  }
  const Shape lines = lines_of(view);
  for (int i = 0; i < lines.rank(); ++i) {
    packing_.extents.at(i) = Divisor(lines[-1 - i]);
    packing_.strides.at(i) = view.strides[-2 - i];
  }
  packing_.depth = Divisor(depth_of(problem));
  packing_.panels = Divisor(ceil_div(view.shape[-1], panel));
  packing_.panel = Divisor(panel);
  packing_.count = packed_count(view, panel);
  packing_.columns = view.shape[-1];
  packing_.column_stride = view.strides[-1];
  pack_.emplace(device, program, "pack_weights");
}

std::size_t PackedWeights::scratch_bytes() const { return packing_.count * element_bytes_; }

Buffer PackedWeights::prepare(const Invocation& call, Buffer scratch) {
  if (constant_) return constant_->buffer();
  const Grid grid = Grid::linear(packing_.count, std::min<std::int64_t>(128, pack_->max_group()));
  pack_->launch(call, grid, call.inputs[1], scratch, packing_);
  return scratch;
}

}  // namespace weft::opencl::dense
