// Names and shape rules of the gathers, the scatters and the cumulative sum.
#include <weft/operators/cumulative_sum.hpp>
#include <weft/operators/gather.hpp>
#include <weft/operators/scatter.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

using enum DataType;

const char* name_of(Update update) {
  constexpr const char* kNames[] = {"replace", "add", "multiply", "min", "max"};
  return kNames[static_cast<int>(update)];
}

void require_numbers(const TensorInfo& tensor) {
  require_type(tensor, "the input", {F32, F16, BF16, F64, I32, I64});
  require(!tensor.quantization, "the input {} is quantised; expected plain numbers", tensor);
}

void require_data_and_indices(Operands inputs, std::size_t count) {
  require_input_count(inputs, count, count);
  require_one_scale(inputs[0].quantization, "the input");
  require_type(inputs[1], "the index tensor", {I32, I64});
}

// The shape of the elements that the indices select.
Shape selected(const Gather& gather, const Shape& data, const Shape& indices) {
  return spliced(data, resolve_axis(gather.axis, data.rank()), 1, indices);
}

Shape selected(const GatherElements& gather, const Shape& data, const Shape& indices) {
  const int axis = resolve_axis(gather.axis, data.rank());
  require(indices.rank() == data.rank(), "the indices have shape {}; expected the rank of {}",
          indices, data);
  for (int other = 0; other < data.rank(); ++other) {
    require(other == axis || indices[other] <= data[other],
            "the indices {} are longer than the data {} on axis {}", indices, data, other);
  }
  return indices;
}

Shape selected(const GatherNd& gather, const Shape& data, const Shape& indices) {
  require(gather.batch_axes >= 0 && gather.batch_axes < indices.rank() &&
              gather.batch_axes < data.rank(),
          "the data {} and the indices {} must each have more axes than the batch's {}", data,
          indices, gather.batch_axes);
  const int batch = static_cast<int>(gather.batch_axes);
  require(indices.slice(0, batch) == data.slice(0, batch),
          "the indices have batch {}; expected the data's {}", indices.slice(0, batch),
          data.slice(0, batch));
  require(indices[-1] >= 1 && indices[-1] <= data.rank() - batch,
          "the indices {} hold tuples of {}; expected 1 to {}", indices, indices[-1],
          data.rank() - batch);
  return joined(indices.slice(0, indices.rank() - 1), data.slice(batch + indices[-1], data.rank()));
}

template <class Op>
std::vector<TensorInfo> infer_gather(const Op& gather, Operands inputs) {
  require_data_and_indices(inputs, 2);
  const Operand& data = inputs[0];
  return {{data.type, selected(gather, data.shape, inputs[1].shape), data.quantization}};
}

template <class Op>
std::vector<TensorInfo> infer_scatter(const Op& inverse, Update update, Operands inputs) {
  require_data_and_indices(inputs, 3);
  const Operand& data = inputs[0];
  const Operand& updates = inputs[2];
  if (update != Update::REPLACE) require_numbers(data);
  require_type(updates, "the update tensor", {data.type});
  require(updates.quantization == data.quantization,
          "the updates are quantised differently; expected the data's scale and zero point");
  require_shape(updates, "the update tensor", selected(inverse, data.shape, inputs[1].shape));
  return {data.row_major()};
}

}  // namespace

template <>
Description describe(const Gather& gather) {
  return {"gather", message("axis {}", gather.axis)};
}

template <>
Description describe(const GatherElements& gather) {
  return {"gather_elements", message("axis {}", gather.axis)};
}

template <>
Description describe(const GatherNd& gather) {
  return {"gather_nd", message("batch axes {}", gather.batch_axes)};
}

template <>
Description describe(const ScatterElements& scatter) {
  return {"scatter_elements", message("axis {}, {}", scatter.axis, name_of(scatter.update))};
}

template <>
Description describe(const ScatterNd& scatter) {
  return {"scatter_nd", name_of(scatter.update)};
}

template <>
Description describe(const CumulativeSum& sum) {
  return {"cumulative_sum", message("axis {}{}{}", sum.axis, sum.exclusive ? ", exclusive" : "",
                                    sum.reverse ? ", reverse" : "")};
}

template <>
std::vector<TensorInfo> infer(const Gather& gather, Operands inputs) {
  return infer_gather(gather, inputs);
}

template <>
std::vector<TensorInfo> infer(const GatherElements& gather, Operands inputs) {
  return infer_gather(gather, inputs);
}

template <>
std::vector<TensorInfo> infer(const GatherNd& gather, Operands inputs) {
  return infer_gather(gather, inputs);
}

template <>
std::vector<TensorInfo> infer(const ScatterElements& scatter, Operands inputs) {
  return infer_scatter(GatherElements{scatter.axis}, scatter.update, inputs);
}

template <>
std::vector<TensorInfo> infer(const ScatterNd& scatter, Operands inputs) {
  return infer_scatter(GatherNd{}, scatter.update, inputs);
}

template <>
std::vector<TensorInfo> infer(const CumulativeSum& sum, Operands inputs) {
  require_input_count(inputs, 1, 1);
  require_numbers(inputs[0]);
  resolve_axis(sum.axis, inputs[0].rank());
  return {inputs[0].row_major()};
}

}  // namespace weft
