#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

template <class Enum>
Enum choice(const Attributes& attributes, const std::string& name) {
  return static_cast<Enum>(attributes.integer(name));
}

Outputs resize_tensor(const Inputs& in, const Attributes& attributes) {
  return {resize(in[0], {.size = attributes.dims("size"),
                         .scales = attributes.reals("scales"),
                         .interpolation = choice<Interpolation>(attributes, "mode"),
                         .sampling = choice<ResizeSampling>(attributes, "sampling"),
                         .rounding = choice<NearestRounding>(attributes, "rounding"),
                         .antialias = attributes.flag("antialias"),
                         .exclude_outside = attributes.flag("antialias")})};
}

Outputs sample_grid(const Inputs& in, const Attributes& attributes) {
  return {
      grid_sample(in[0], in[1],
                  {choice<Interpolation>(attributes, "mode"),
                   choice<GridPadding>(attributes, "padding"), attributes.flag("align_corners")})};
}

}  // namespace

Builders builders() { return {{"resize", resize_tensor}, {"grid_sample", sample_grid}}; }

}  // namespace weft::peers
