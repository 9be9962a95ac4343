#pragma once

#include <vector>

#include <weft/operators/crop_resize.hpp>
#include <weft/operators/grid_sample.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/roi.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Resamples axes at evenly spaced positions. Operator type "resize".
/// @param x any rank, type and layout, quantised per tensor or not; BOOL only for `NEAREST`.
/// Nearest pixels are exact; interpolation is in float32, and integers round ties to even.
/// @param options the sizes or scales, their axes, the interpolation and the sampling. Two axes of
/// F32, F16, U8 or I8 are one kernel.
/// @return the type and quantisation of `x`, with the new extents.
/// @throws Error if the lists do not fit each other or `x`, or a side would exceed 2^20.
Value resize(const Value& x, const Resize& options);

/// Samples images at the points of a grid. Operator type "grid_sample".
/// @param images [N, C, sides...] with one to three sides: F32 or F16, in any layout.
/// @param grid [N, size..., axes], F32 or F16: points (x, y, z) that cross the image from -1 to 1.
/// @param options the interpolation, the padding, and where -1 and 1 lie.
/// @return [N, C, size...] in the images' type. A point with a NaN gives NaN.
/// @throws Error if a type or a shape does not fit.
Value grid_sample(const Value& images, const Value& grid, const GridSample& options = {});

/// A camera frame, or a batch of them, as the planes that `PixelFormat` lists.
struct CameraFrame {
  std::vector<Value> planes = {};  ///< U8. Give a row pitch as a stride of the view that is bound.
  FrameFormat format = {};         ///< What they hold.
};

/// Cuts boxes out of images and resizes, normalises and quantises them. Operator type
/// "crop_resize".
/// @param images [N, C, H, W] in any layout: F32, F16, or integers of up to 32 bits.
/// @param boxes [K, 4], F32 or F16: (y0, x0, y1, x1) as fractions of the image; reversed ones flip.
/// @param indices each box's image: I32 [K], one scalar for all, or `{}` for image 0.
/// @param options the size, sampling, letterbox, outside value, normalisation and output type.
/// @param count how many boxes count: one I32, or `{}` for all.
/// @return [K, C, size...]. A box past the count, with a coordinate that is not finite, or whose
/// image does not exist is filled with the outside value.
/// @throws Error if a type, a shape or an option does not fit.
Value crop_resize(const Value& images, const Value& boxes, const Value& indices,
                  const CropResize& options, const Value& count = {});

/// `crop_resize` of each image as a whole, to [N, C, size...].
Value crop_resize(const Value& images, const CropResize& options);

/// `crop_resize` of a camera frame, to [K, 3, size...]. The frame's format replaces that of
/// `options`. It also throws if the planes do not fit the format or each other.
Value crop_resize(const CameraFrame& frame, const Value& boxes, const Value& indices,
                  CropResize options, const Value& count = {});

/// `crop_resize` of each camera frame as a whole, to [N, 3, size...].
Value crop_resize(const CameraFrame& frame, CropResize options);

/// The mean of bilinear samples in each cell of each region. Operator type "roi_align".
/// @param features [N, C, H, W]: F32, F16, or quantised U8 or I8; channels last is fastest.
/// @param regions [R, 5], each (image, x1, y1, x2, y2): F32, F16, or U16 with quantised corners.
/// @param options the cells, the spatial scale, the sampling ratio, the alignment, and whether
/// to take ONNX's maximum in place of the mean.
/// @param count how many regions count: one I32, or `{}` for all.
/// @return [R, C, size...] in the features' type. A region past the count, with a NaN, or whose
/// image does not exist gives zeros.
/// @throws Error if a type, a shape or an option does not fit.
Value roi_align(const Value& features, const Value& regions, const RoiAlign& options,
                const Value& count = {});

/// The maximum of each cell of each region, or zero for an empty cell. Operator type "roi_pool".
/// Tensors and errors are those of `roi_align`.
Value roi_pool(const Value& features, const Value& regions, const RoiPool& options,
               const Value& count = {});

}  // namespace weft
#pragma GCC visibility pop
