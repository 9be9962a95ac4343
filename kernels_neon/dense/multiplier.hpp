// A depthwise convolution with a multiplier is a plain one, on an input whose channels are
// repeated.
#pragma once

#include <functional>

#include <weft/cpu_target.hpp>

namespace weft::cpu {

// `select_plain` is offered the repeated input, which has a channel for each filter.
Selection select_with_multiplier(Signature signature, const Device& device,
                                 const std::function<Selection(Signature)>& select_plain);

}  // namespace weft::cpu
