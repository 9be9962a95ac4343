// The attributes that each descriptor is stored as, in the order of its members. A struct that
// gains a member does not compile until it is listed.
#pragma once

#include <weft/operators/copy.hpp>
#include <weft/operators/quantized_pool.hpp>
#include <weft/operators/quantized_softmax.hpp>

#include "graph/import/onnx/saved/archive.hpp"

namespace weft::onnx {

#define WEFT_FIELDS(Type, ...)                                                   \
  inline void transfer(Archive& archive, const std::string& name, Type& whole) { \
    auto& [__VA_ARGS__] = whole;                                                 \
    archive.fields(name, #__VA_ARGS__, __VA_ARGS__);                             \
  }

// clang-format off
// Parts of descriptors.
WEFT_FIELDS(Codes, type, quantization, low, high)
WEFT_FIELDS(Elementwise::Step, op, x, y, alpha, beta)
WEFT_FIELDS(Epilogue, residual, activation)
WEFT_FIELDS(FrameFormat, pixels, matrix, range, to_bgr)
WEFT_FIELDS(PoolOptions, window, stride, padding, dilation, ceil_mode, count_padding)
WEFT_FIELDS(Requantization, result, residual, activation)

// Each operator: its type, which is also its name in the file, and its fields.
#define WEFT_STORED_OPERATORS(X)                                                                   \
  X(BatchNorm, epsilon)                                                                            \
  X(BatchToSpace, block, crops, first_axis)                                                        \
  X(BoxTransform, weights, clip, image, scale, apply_scale, convention, format)                    \
  X(Concat, axis)                                                                                  \
  X(Conv, stride, padding, dilation, groups, epilogue)                                             \
  X(Crop, start, size, flip, fill)                                                                 \
  X(CropResize, size, interpolation, sampling, letterbox, outside, mean, deviation, type,          \
    quantization, frame)                                                                           \
  X(CumulativeSum, axis, exclusive, reverse)                                                       \
  X(DepthToSpace, block, order)                                                                    \
  X(Elementwise, inputs, steps)                                                                    \
  X(Expand, shape)                                                                                 \
  X(Flatten, axis)                                                                                 \
  X(Gather, axis)                                                                                  \
  X(GatherElements, axis)                                                                          \
  X(GatherNd, batch_axes)                                                                          \
  X(GenerateProposals, image, spatial_scale, pre_nms_top_n, post_nms_top_n, iou_threshold,         \
    min_size, image_scale, convention)                                                             \
  X(GridSample, interpolation, padding, align_corners)                                             \
  X(Lookup, table, type, quantization)                                                             \
  X(Lrn, size, alpha, beta, bias)                                                                  \
  X(MatMul, transpose_b, epilogue)                                                                 \
  X(NonMaxSuppression, iou_threshold, score_threshold, max_detections, max_per_class,              \
    max_candidates, min_size, first_class, by_class, convention, format, class_agnostic,           \
    has_labels, has_count)                                                                         \
  X(Normalize, norm, first_axis, last_axis, epsilon)                                               \
  X(OverlapAdd, window, stride, padding, dilation, output_padding)                                 \
  X(Pad, before, after, mode, value)                                                               \
  X(Pool, kind, options)                                                                           \
  X(PriorBoxes, image, min_sizes, max_sizes, aspect_ratios, flip, clamp, step, offset, format)     \
  X(QuantizedArithmetic, op, result)                                                               \
  X(QuantizedAveragePool, options, result)                                                         \
  X(QuantizedConv, conv, epilogue)                                                                 \
  X(QuantizedMatMul, transpose_b, epilogue)                                                        \
  X(QuantizedSoftmax, axis, result)                                                                \
  X(Reduce, kind, axes, keep_dims, index_type, output_quantization)                                \
  X(Repeat, copies)                                                                                \
  X(Reshape, shape)                                                                                \
  X(Resize, size, scales, axes, interpolation, sampling, rounding, aspect, antialias,              \
    exclude_outside, cubic_a, region, outside)                                                     \
  X(RoiAlign, size, spatial_scale, sampling_ratio, aligned, quantization, maximum)                 \
  X(RoiPool, size, spatial_scale)                                                                  \
  X(ScatterElements, axis, update)                                                                 \
  X(ScatterNd, update)                                                                             \
  X(Slice, start, stop, step, axes)                                                                \
  X(Softmax, axis, log)                                                                            \
  X(SpaceToBatch, block, padding, first_axis)                                                      \
  X(SpaceToDepth, block, order)                                                                    \
  X(SsdPostprocess, max_detections, score_threshold, iou_threshold, regular, max_per_class,        \
    classes_per_detection, has_background, weights)                                                \
  X(TopK, k, axis, largest)                                                                        \
  X(Transpose, order)                                                                              \
  X(TypedElementwise, op, type, quantization)
// clang-format on

WEFT_STORED_OPERATORS(WEFT_FIELDS)
#undef WEFT_FIELDS

// Those without fields.
template <class Op>
  requires std::is_empty_v<Op>
void transfer(Archive& /*archive*/, const std::string& /*name*/, Op& /*whole*/) {}

}  // namespace weft::onnx
