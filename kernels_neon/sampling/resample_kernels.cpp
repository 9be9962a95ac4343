#include "kernels_neon/sampling/fold_channels.hpp"
#include "kernels_neon/sampling/fold_source.hpp"
#include "kernels_neon/sampling/fold_tile.hpp"
#include "kernels_neon/sampling/slides.hpp"

namespace weft::cpu::WEFT_ISA::resampling {
namespace {

template <class T, class Fold>
Stages stages_of() {
  return {fold_across<T, Fold>, fold_channels<T, Fold>, fold_down<T, Fold>};
}

// Of a type that is a source and an output, and for every fold.
template <class Fold>
Stages common_stages(DataType type) {
  switch (type) {
    case DataType::F16: return stages_of<Half, Fold>();
    case DataType::U8: return stages_of<std::uint8_t, Fold>();
    case DataType::I8: return stages_of<std::int8_t, Fold>();
    default: return stages_of<float, Fold>();
  }
}

template <class T>
Stages summing_from(Stages stages) {
  return {fold_across<T, WeightedSum>, fold_channels<T, WeightedSum>, stages.fold_down};
}

// A maximum keeps its source's type.
Stages stages(DataType source, DataType output, sampling::Fold fold) {
  if (fold == sampling::Fold::MAXIMUM) return common_stages<Maximum>(source);
  Stages result = common_stages<WeightedSum>(source);
  result.fold_down = common_stages<WeightedSum>(output).fold_down;
  switch (source) {
    case DataType::U16: return summing_from<std::uint16_t>(result);
    case DataType::I16: return summing_from<std::int16_t>(result);
    case DataType::U32: return summing_from<std::uint32_t>(result);
    case DataType::I32: return summing_from<std::int32_t>(result);
    default: return result;
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA::resampling

template <>
weft::cpu::resample::Kernels
weft::cpu::kernels_for<weft::cpu::resample::Kernels, weft::cpu::WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  return {kFloatLanes,
          kLookupBytes,
          resampling::stages,
          resampling::fold_channel_lines,
          resampling::slide_channels,
          kFloatLanes >= 8 ? resampling::slide_fetches : nullptr,
          copy_streaming,
          finish_streaming,
          resampling::convert_color};
}
