#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

CropResize crop_options(const Attributes& attributes) {
  return {.size = attributes.dims("size"),
          .interpolation = attributes.text("method") == "nearest" ? Interpolation::NEAREST
                                                                  : Interpolation::BILINEAR,
          .outside = attributes.real("outside")};
}

Outputs crop_boxes(const Inputs& in, const Attributes& attributes) {
  return {crop_resize(in[0], in[1], in[2], crop_options(attributes))};
}

Outputs resize_images(const Inputs& in, const Attributes& attributes) {
  CropResize options = crop_options(attributes);
  options.sampling = CropSampling::HALF_PIXEL;
  return {crop_resize(in[0], options)};
}

Outputs letterbox_frame(const Inputs& in, const Attributes& attributes) {
  CropResize options = crop_options(attributes);
  options.sampling = CropSampling::HALF_PIXEL;
  options.letterbox = true;
  options.mean = attributes.reals("mean");
  options.deviation = attributes.reals("deviation");
  const PixelFormat pixels = in.size() == 2 ? PixelFormat::NV12 : PixelFormat::BGR;
  return {crop_resize(CameraFrame{in, {pixels}}, options)};
}

Outputs align_regions(const Inputs& in, const Attributes& attributes) {
  return {roi_align(in[0], in[1],
                    {attributes.dims("size"),
                     attributes.real("scale"),
                     attributes.integer("sampling_ratio"),
                     attributes.flag("aligned"),
                     {},
                     attributes.flag("maximum")})};
}

Outputs pool_regions(const Inputs& in, const Attributes& attributes) {
  return {roi_pool(in[0], in[1], {attributes.dims("size"), attributes.real("scale")})};
}

}  // namespace

Builders builders() {
  return {{"crop_resize", crop_boxes},
          {"resize", resize_images},
          {"letterbox", letterbox_frame},
          {"roi_align", align_regions},
          {"roi_pool", pool_regions}};
}

}  // namespace weft::peers
