// Seeded inputs for the detection tests and benchmarks.
#pragma once

#include <cmath>

#include "tests/fixtures/layouts.hpp"
#include "tests/fixtures/random.hpp"

namespace weft::test {

inline Tensor floats_of(const Shape& shape, const std::vector<double>& reals) {
  return tensor_of({DataType::F32, shape}, reals);
}

// Corners within a square image of `side`, four numbers at a time. The boxes crowd around
// `objects` places, as a detector's do.
inline Tensor crowded_boxes(Random& random, const TensorInfo& info, std::int64_t objects,
                            double side = 200) {
  std::vector<double> numbers;
  while (std::ssize(numbers) < info.count()) {
    Random object(random.integer(1, objects));
    const double reach = side * object.real(0.03, 0.12);
    const double x = side * object.real(0.2, 0.8);
    const double y = side * object.real(0.2, 0.8);
    for (const double corner : {x - reach, y - reach, x + reach, y + reach}) {
      numbers.push_back(corner + reach * random.real(-0.5, 0.5));
    }
  }
  return tensor_of(info, numbers);
}

// Reals spread evenly between the bounds.
inline Tensor reals_between(Random& random, const TensorInfo& info, double least, double most) {
  std::vector<double> reals(info.count());
  for (double& real : reals) real = random.real(least, most);
  return tensor_of(info, reals);
}

// Any of the types that boxes can have, for coordinates up to 250.
inline TensorInfo box_info(Random& random, const Shape& shape) {
  using enum DataType;
  return random.pick<TensorInfo>({{F32, shape},
                                  {F32, shape},
                                  {F16, shape},
                                  {U16, shape, {0.125F, 0}},
                                  {I16, shape, {0.03F, -77}},
                                  {U8, shape, {1.1F, 3}},
                                  {I8, shape, {1, -128}}});
}

// Any of the types that scores and deltas can have, for reals from -1 to 1.
inline TensorInfo prediction_info(Random& random, const Shape& shape) {
  using enum DataType;
  return random.pick<TensorInfo>({{F32, shape},
                                  {F32, shape},
                                  {F16, shape},
                                  {U8, shape, {1.0F / 128, 128}},
                                  {I8, shape, {0.011F, -5}}});
}

}  // namespace weft::test
