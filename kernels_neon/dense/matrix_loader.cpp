#include "kernels_neon/dense/matrix_loader.hpp"

#include "compute/shape_rules.hpp"

namespace weft::cpu {
namespace {

// The offset of item `index` of a row-major count over `shape`.
std::int64_t offset_of(std::int64_t index, const Shape& shape, const Strides& strides) {
  std::int64_t offset = 0;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    offset += index % shape[axis] * strides[axis];
    index /= shape[axis];
  }
  return offset;
}

// With more, packing takes a small share of the time, and threads want more blocks.
constexpr std::int64_t kMostRowsPackedLate = 256;

// The rows of a stack of matrices. Batch axes that share one weight matrix count as more rows,
// where the strides allow it.
template <class T>
class MatrixLoader final : public ILoaderOf<T> {
 public:
  MatrixLoader(const MatMul& matmul, const Signature& signature, const RowForm<T>& form,
               const Device& device)
      : output_(signature.outputs[0]),
        residual_(matmul.epilogue.residual ? signature.inputs.back() : signature.outputs[0]),
        input_(broadcast_input(signature.inputs[0], output_.shape)),
        weight_batch_(batch_of(signature.inputs[1])),
        weights_(matrix_of(signature.inputs[1], matmul.transpose_b)),
        matrix_strides_(broadcast_strides(weight_batch_.row_major(), batch_of(output_).shape)),
        row_axes_(find_row_axes()),
        outer_(output_.shape.slice(0, static_cast<int>(row_axes_[0]))),
        run_(output_.count() / outer_.product() / weights_.columns),
        packs_late_(!kIsCode<T> && !signature.inputs[1].constant && outer_.product() > 1 &&
                    outer_.product() == weight_batch_.count() && run_ <= kMostRowsPackedLate &&
                    (weights_.columns + run_) * weights_.depth * sizeof(float) <=
                        device.l2_bytes / 2),
        blocks_(cut_rows(block_limits(weights_.depth, form, device))),
        input_stride_(*flat_stride(input_, row_axes_)),
        output_stride_(*flat_stride(output_, row_axes_)),
        residual_stride_(*flat_stride(residual_, row_axes_)),
        form_(form),
        staged_(form.is_narrow() && !form.takes_as_is(weights_.depth)),
        row_words_(form.words(weights_.depth)) {}

  typename ILoaderOf<T>::Layout layout() const override {
    return {.matrices = weight_batch_.count(),
            .weights = weights_,
            .segments = {{0, row_words_}},
            .blocks = blocks_.count(),
            .block_rows = blocks_.largest(),
            .staging_floats = staged_ ? blocks_.largest() * row_words_ : 0,
            .run = form_.is_narrow() ? weights_.depth : 0,
            .packs_late = packs_late_};
  }

  std::int64_t weight_offset(std::int64_t matrix) const override {
    return offset_of(matrix, weight_batch_.shape, weight_batch_.strides);
  }

  LoadedRowsOf<T> load(std::int64_t block, const DenseTensorsOf<T>& tensors, const float** rows,
                       float* staging) const override {
    const Range range = blocks_[block];
    const auto start = [&](const Strides& strides) {
      return offset_of(range.begin / run_, outer_, strides);
    };
    const std::int64_t first = range.begin % run_;
    const std::int64_t stride = input_stride_;
    const T* const input = tensors.input + start(input_.strides) + first * stride;
    const std::int64_t in_place = rows_in_place(range.size());
    if (staged_) {
      form_.convert({input + in_place * stride, range.size() - in_place, stride, weights_.depth, 1,
                     staging, row_words_ * form_.per_word(), form_.centring});
    }
    for (std::int64_t row = 0; row < range.size(); ++row)
      rows[row] = row < in_place ? reinterpret_cast<const float*>(input + row * stride)
                                 : staging + (row - in_place) * row_words_;

    DestinationOf<T> to = tensors.output;
    to.skip(start(output_.strides), start(residual_.strides));
    to.stride = output_stride_;
    to.residual_stride = residual_stride_;
    return {range.size(), start(matrix_strides_), to.from(first, 0)};
  }

 private:
  // The last step of a row of codes may reach into the next row, where it meets zero weights.
  std::int64_t rows_in_place(std::int64_t rows) const {
    if (!staged_) return rows;
    const bool may_reach_on = kIsCode<T> && form_.takes_as_is(form_.step) &&
                              input_stride_ == weights_.depth && weights_.depth >= form_.step;
    return may_reach_on ? rows - 1 : 0;
  }

  static TensorInfo broadcast_input(TensorInfo input, Shape shape) {
    shape[-1] = input.shape[-1];
    input.strides = broadcast_strides(input, shape);
    input.shape = shape;
    return input;
  }

  static WeightMatrixOf<T> matrix_of(const TensorInfo& b, bool transposed) {
    const int depth = transposed ? -1 : -2;
    const int columns = transposed ? -2 : -1;
    return {nullptr, b.shape[depth], b.strides[depth], b.shape[columns], b.strides[columns]};
  }

  RowBlocks cut_rows(BlockLimits limits) const {
    return {outer_.product(), run_, limits.granule, packs_late_ ? INT32_MAX : limits.most_rows};
  }

  Dims find_row_axes() const {
    Dims all;
    for (int axis = 0; axis + 1 < output_.rank(); ++axis) all.push_back(axis);
    int first = all.rank() - 1;
    for (; first > 0; --first) {
      const Dims more = all.slice(first - 1, all.rank());
      const bool shared = output_.shape[first - 1] == 1 || matrix_strides_[first - 1] == 0;
      if (!shared || !flat_stride(input_, more) || !flat_stride(output_, more) ||
          !flat_stride(residual_, more)) {
        break;
      }
    }
    return all.slice(first, all.rank());
  }

  TensorInfo output_;
  TensorInfo residual_;
  TensorInfo input_;
  TensorInfo weight_batch_;
  WeightMatrixOf<T> weights_;
  Strides matrix_strides_;  // From the output's batch index to the number of its weight matrix.
  Dims row_axes_;
  Shape outer_;  // The batch axes before them.
  std::int64_t run_;
  bool packs_late_;
  RowBlocks blocks_;
  std::int64_t input_stride_;  // From row to row.
  std::int64_t output_stride_;
  std::int64_t residual_stride_;
  RowForm<T> form_;
  bool staged_;
  std::int64_t row_words_;
};

void want_adjacent_columns(TensorInfo& tensor) {
  if (flat_stride(tensor, {-1}) != 1) tensor.strides = tensor.row_major().strides;
}

}  // namespace

TensorInfo batch_of(const TensorInfo& tensor) {
  const int rank = tensor.rank() - 2;
  return TensorInfo(tensor.type, tensor.shape.slice(0, rank))
      .with_strides(tensor.strides.slice(0, rank));
}

std::int64_t rows_per_matrix(const Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  const std::int64_t per_row = batch_of(signature.inputs[1]).count() * output.shape[-1];
  return per_row == 0 ? 0 : output.count() / per_row;
}

void settle_matrix_layouts(bool has_residual, Signature& signature) {
  want_adjacent_columns(signature.inputs[0]);
  want_adjacent_columns(signature.outputs[0]);
  if (has_residual) want_adjacent_columns(signature.inputs.back());
}

template <class T>
std::unique_ptr<const ILoaderOf<T>> make_matrix_loader(const MatMul& matmul,
                                                       const Signature& signature,
                                                       const RowForm<T>& form,
                                                       const Device& device) {
  return std::make_unique<MatrixLoader<T>>(matmul, signature, form, device);
}

template std::unique_ptr<const ILoader> make_matrix_loader(const MatMul&, const Signature&,
                                                           const RowForm<float>&, const Device&);
template std::unique_ptr<const ILoaderOf<Code>> make_matrix_loader(const MatMul&, const Signature&,
                                                                   const RowForm<Code>&,
                                                                   const Device&);

}  // namespace weft::cpu
