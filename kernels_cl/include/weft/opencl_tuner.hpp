#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <weft/opencl_target.hpp>

#pragma GCC visibility push(default)
namespace weft::opencl {

/// What the search found for one convolution or matrix product.
struct TunedLayer {
  std::string layer;           ///< Its operator, parameters and shapes.
  std::string default_kernel;  ///< What it runs untuned, as a plan names it.
  std::string kernel;          ///< What it runs from now on.
  double default_seconds = 0;  ///< The time of the first.
  double seconds = 0;          ///< The time of the second.
  int tried = 0;               ///< The number of candidates.
  int rejected = 0;            ///< Those that did not build, did not run or gave another answer.
  bool saved = false;          ///< Whether the choice is on disk, and so outlives the context.
};

/// Told how many of the candidates of all layers have been tried.
using TuningProgress = std::function<void(std::size_t done, std::size_t total)>;

/// Finds the fastest tile, split and algorithm for products by timing them on the device. To tune a
/// graph, `weft::tune` does all this.
class Tuner {
 public:
  /// A tuner for `device`.
  explicit Tuner(const Device& device);

  /// The same device. It notes each product that is made for it.
  const std::shared_ptr<const Device>& device() const { return device_; }

  /// Searches for the products that were noted since the last call; equal ones count once. All
  /// functions that are made later for this device and driver use the winners. Nothing else should
  /// run on the device meanwhile.
  std::vector<TunedLayer> tune(const TuningProgress& progress = {});

 private:
  std::shared_ptr<const Device> device_;
};

}  // namespace weft::opencl
#pragma GCC visibility pop
