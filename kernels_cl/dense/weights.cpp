#include "kernels_cl/dense/weights.hpp"

#include <algorithm>
#include <numeric>

#include "compute/arithmetic.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/items.hpp"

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
  with_bits_of(weights.info.type, [&]<class Bits>(Bits) {
    pack_on_host(weights, depth, panel, static_cast<Bits*>(result.data));
  });
  return result;
}

// The codes less their zero points, as [matrix, step, column] with the steps innermost.
template <class Centred>
Tensor centred(const Problem& problem, const Tensor& values) {
  const Coding& coding = *problem.coding;
  const std::vector<const std::byte*> lines = line_starts({values.data, problem.weights});
  const std::int64_t depth = depth_of(problem);
  const std::int64_t columns = problem.product.columns;
  const std::int64_t stride = problem.weights.strides[-1];
  const Shape shape{problem.weight_matrices(), depth, columns};
  Tensor result(TensorInfo(kDataTypeOf<Centred>, shape).in_order({0, 2, 1}));
  auto* to = static_cast<Centred*>(result.data);
  for (std::int64_t column = 0; column < shape[0] * columns; ++column) {
    const std::int32_t zero_point = for_column(coding.weight_zero_points, column);
    const std::int64_t index = column % columns * stride;
    for (const std::byte* line : std::span(lines).subspan(column / columns * depth, depth)) {
      *to++ = (weight_at<std::uint8_t>(line, index) ^ coding.rules.weight_flip) - zero_point;
    }
  }
  return result;
}

// The weights with the axes of `Problem::weights`, as the elements that are packed.
Tensor elements_of(const Problem& problem, const Tensor& values) {
  if (!problem.coding) return {{values.data, problem.weights}, values.storage()};
  if (!problem.coding->is_symmetric()) return centred<std::int16_t>(problem, values);
  Tensor bytes = centred<std::int8_t>(problem, values);
  if (problem.step != Step::BYTE_DOT) return bytes;
  Shape words = bytes.info.shape;
  words[1] /= 4;
  return {{bytes.data, TensorInfo(DataType::U32, words).in_order({0, 2, 1})}, bytes.storage()};
}

// Names all that those elements depend on.
std::string format_of(const Problem& problem) {
  std::string format = message("{} from {} {}", packed_type(problem), problem.weights.shape,
                               problem.weights.strides);
  if (!problem.coding) return format;
  for (const std::int32_t zero_point : problem.coding->weight_zero_points) {
    format += message(" {}", zero_point);
  }
  return format;
}

// Eight steps in each 16. The others repeat any line, since they meet only zeros, or nothing.
std::vector<const std::byte*> in_first_parts(std::span<const std::byte* const> steps,
                                             std::size_t depth) {
  std::vector<const std::byte*> lines;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (i % depth > 0 && i % depth % 8 == 0) lines.insert(lines.end(), 8, steps[i]);
    lines.push_back(steps[i]);
  }
  return lines;
}

struct ColumnSums {
  std::vector<std::uint32_t> values;

  std::size_t bytes() const { return std::span(values).size_bytes(); }
};

}  // namespace

DataType packed_type(const Problem& problem) {
  if (!problem.coding) return problem.type;
  if (problem.step == Step::BYTE_DOT) return DataType::U32;
  return problem.coding->is_symmetric() ? DataType::I8 : DataType::I16;
}

std::vector<std::uint32_t> column_sums(const Problem& problem, const Constant& constant) {
  if (!problem.coding) return {};
  const auto add_up = [&](const Tensor& values) {
    const Tensor weights = centred<std::int8_t>(problem, values);
    const std::int64_t depth = depth_of(problem);
    ColumnSums sums{std::vector<std::uint32_t>(weights.info.count() / depth)};
    const auto* column = static_cast<const std::int8_t*>(weights.data);
    for (std::uint32_t& sum : sums.values) {
      sum = std::accumulate(column, column + depth, 0U);
      column += depth;
    }
    return sums;
  };
  return constant.packed<ColumnSums>("column sums of " + format_of(problem), add_up)->values;
}

std::int64_t packed_count(const TensorInfo& weights, std::int64_t panel) {
  return lines_of(weights).product() * round_up(weights.shape[-1], panel);
}

std::shared_ptr<const Memory> upload_panels(const Problem& problem, std::int64_t panel,
                                            const Constant& constant, const Device& device) {
  const std::string format = message("panels of {}: {}", panel, format_of(problem));
  return upload_packed(device, constant, format, [&](const Tensor& values) {
    const std::int64_t depth = depth_of(problem) / (problem.step == Step::BYTE_DOT ? 4 : 1);
    return packed(elements_of(problem, values), depth, panel);
  });
}

std::shared_ptr<const Memory> upload_fragments(const Problem& problem, const Constant& constant,
                                               FragmentOrder order, const Device& device) {
  const std::string format = message("fragments {:d}{:d}: {}", order.for_warpgroups,
                                     order.first_parts, format_of(problem));
  return upload_packed(device, constant, format, [&](const Tensor& values) {
    const Tensor weights = elements_of(problem, values);
    std::vector<const std::byte*> lines = line_starts(weights);
    if (order.first_parts) lines = in_first_parts(lines, problem.product.depth);
    return pack_fragments(weights.info, lines, std::ssize(lines) / problem.weight_matrices(),
                          order.for_warpgroups);
  });
}

PackedWeights::PackedWeights(const Problem& problem, std::int64_t panel, const Operand& operand,
                             const Device& device, const Program& program)
    : element_bytes_(size_of(packed_type(problem))) {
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

Buffer PackedWeights::prepare(const Invocation& call, Buffer scratch, const DeviceCoding& coding) {
  if (constant_) return constant_->buffer();
  const Grid grid = item_each(*pack_, packing_.count);
  coding.launch(*pack_, call, grid, call.inputs[1], scratch, packing_);
  return scratch;
}

}  // namespace weft::opencl::dense
