#pragma once

#include <optional>
#include <vector>

#include <weft/operator.hpp>
#include <weft/operators/interpolation.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Where the samples of a box lie.
enum class CropSampling : std::uint8_t {
  TENSORFLOW,       ///< 0 and 1 are the outer pixels' centres; the outer samples are the corners.
  COMPUTE_LIBRARY,  ///< Corners round to pixels; `outside` lies beyond that crop's far edge too.
  HALF_PIXEL,       ///< 0 and 1 are the image's edges; samples are cell centres, as in OpenCV.
};

/// The planes of a camera frame, all U8. Each may have a leading batch axis; a row pitch is a
/// stride. H2 and W2 are half the height and the width, rounded up.
enum class PixelFormat : std::uint8_t {
  RGB,   ///< [H, W, 3].
  BGR,   ///< [H, W, 3].
  RGBA,  ///< [H, W, 4]; alpha is ignored.
  BGRA,  ///< [H, W, 4]; alpha is ignored.
  NV12,  ///< Luma [H, W], then U and V side by side [H2, W2, 2].
  NV21,  ///< As NV12, with V first.
  I420,  ///< Luma [H, W], then U [H2, W2], then V [H2, W2].
  YUYV,  ///< [H, W, 2], W even: each pixel's luma, and U or V in turn.
};

/// The standard that relates YUV to RGB.
enum class YuvMatrix : std::uint8_t {
  BT601,   ///< Standard-definition video, JPEG and most webcams.
  BT709,   ///< High-definition video.
  BT2020,  ///< Ultra-high-definition video, with non-constant luminance.
};

/// The codes that YUV uses.
enum class YuvRange : std::uint8_t {
  LIMITED,  ///< Luma from 16 to 235 and chroma from 16 to 240, as in video.
  FULL,     ///< All of 0 to 255, as in JPEG.
};

/// How a camera frame becomes three channels from 0 to 255.
struct FrameFormat {
  PixelFormat pixels = PixelFormat::RGB;  ///< What the planes hold.
  YuvMatrix matrix = YuvMatrix::BT601;    ///< For the YUV formats.
  YuvRange range = YuvRange::LIMITED;     ///< For the YUV formats.
  bool to_bgr = false;                    ///< Gives blue, green, red in place of red, green, blue.
};

/// Cuts boxes out of images and resizes, normalises and quantises them, in one pass.
///
/// Inputs: images [N, C, H, W] in any layout (F32, F16, or integers of up to 32 bits, quantised per
/// tensor or not), or the planes of `frame`. Then boxes [K, 4] (F32 or F16), each (y0, x0, y1, x1)
/// as fractions of the image and flipped if reversed; each box's image (I32 [K], or one scalar);
/// and optionally how many boxes count (one I32). Without boxes, every image is taken whole.
/// Output: [K, C, size...]. A box past the count, with a coordinate that is not finite, or whose
/// image does not exist is filled with `outside`. Sides are limited to 2^20.
struct CropResize {
  Dims size = {};                                         ///< The output's height and width.
  Interpolation interpolation = Interpolation::BILINEAR;  ///< `BILINEAR` or `NEAREST`.
  CropSampling sampling = CropSampling::TENSORFLOW;       ///< Where samples lie.
  bool letterbox = false;        ///< Keeps each box's proportions, centred in bars of `outside`.
  float outside = 0;             ///< The value off the image, before normalisation.
  std::vector<float> mean = {};  ///< Subtracted; none, one, or one per channel.
  std::vector<float> deviation = {};      ///< Then divided by; none, one, or one per channel.
  DataType type = DataType::F32;          ///< Of the output: F32, F16, U8 or I8.
  Quantization quantization = {};         ///< Of the output, per tensor.
  std::optional<FrameFormat> frame = {};  ///< Set if the images are camera frames.
};

}  // namespace weft
#pragma GCC visibility pop
