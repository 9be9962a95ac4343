#pragma once

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dense/winograd_kernels.hpp"

namespace weft::cpu {

struct WinogradPlan {
  WinogradForm form;
  bool paired;  // Whether its products are; never where the input is read through views.

  std::string name() const {
    return message("{1}winograd {0}x{0}", form.outputs, paired ? "paired " : "");
  }
};

// Whether `form` can compute `conv`.
bool winograd_applies(const WinogradForm& form, const ConvGeometry& conv);

// The tiles of all images, in the blocks that go through all three steps together.
RowBlocks winograd_blocks(const WinogradPlan& plan, const ConvGeometry& conv, const Device& device);

// Unless its phases are copied, the input has adjacent channels.
std::unique_ptr<const IEngine> make_winograd_engine(const WinogradPlan& plan,
                                                    const ConvGeometry& conv, const Device& device);

}  // namespace weft::cpu
