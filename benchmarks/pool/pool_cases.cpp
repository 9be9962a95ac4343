#include <weft/operators/pool.hpp>

#include "benchmarks/support/case.hpp"

namespace weft::bench {

std::vector<Case> cases() {
  using enum PoolKind;
  std::vector<Case> all;
  const auto add = [&](PoolKind kind, std::int64_t size, std::int64_t stride, std::int64_t padding,
                       const TensorInfo& input) {
    const Pool pool{kind, {{size, size}, {stride, stride}, {padding, padding}}};
    const std::string name = describe(pool).type + std::to_string(size) + "s" +
                             std::to_string(stride) + "/" + to_string(input);
    for (const auto& [suffix, layout] : {std::pair("/nchw", &TensorInfo::row_major),
                                         std::pair("/nhwc", &TensorInfo::channels_last)}) {
      const TensorInfo laid = (input.*layout)();
      all.push_back({name + suffix,
                     pool,
                     [=](Random& random) { return std::vector{random.tensor(laid, 0, 100)}; },
                     Bound::COPY,
                     {.output_layout = layout}});
    }
  };
  const auto f32 = [](const Shape& shape) { return TensorInfo(DataType::F32, shape); };
  add(MAX, 3, 2, 1, f32({1, 64, 112, 112}));
  add(MAX, 3, 2, 1, f32({32, 64, 112, 112}));
  add(MAX, 3, 2, 0, f32({1, 96, 55, 55}));
  add(MAX, 3, 2, 0, f32({1, 256, 13, 13}));
  add(MAX, 2, 2, 0, f32({1, 128, 112, 112}));
  add(MAX, 3, 1, 1, f32({1, 480, 14, 14}));
  add(MAX, 9, 1, 4, f32({1, 256, 20, 20}));
  add(AVERAGE, 3, 1, 1, f32({1, 192, 35, 35}));
  add(AVERAGE, 7, 1, 0, f32({1, 2048, 7, 7}));
  add(L2, 5, 3, 0, f32({1, 67, 101, 103}));
  add(MAX, 3, 2, 1, {DataType::F16, {1, 64, 112, 112}});
  add(MAX, 3, 2, 1, {DataType::U8, {1, 64, 112, 112}});
  return all;
}

}  // namespace weft::bench
