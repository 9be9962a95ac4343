#include <algorithm>
#include <iostream>

#include <weft/tune.hpp>

#include "compute/message.hpp"
#include "graph/command/commands.hpp"
#include "graph/command/job.hpp"
#include "graph/command/progress.hpp"
#include "graph/inspect/table.hpp"

namespace weft::command {
namespace {

std::string microseconds(double seconds) { return message("{:.1f}", 1e6 * seconds); }

void print(const std::vector<opencl::TunedLayer>& layers) {
  std::vector<std::vector<std::string>> rows{{"default", "us", "tuned", "us", "layer"}};
  opencl::TunedLayer total;
  for (const opencl::TunedLayer& layer : layers) {
    rows.push_back({layer.default_kernel, microseconds(layer.default_seconds), layer.kernel,
                    microseconds(layer.seconds), layer.layer});
    total.default_seconds += layer.default_seconds;
    total.seconds += layer.seconds;
    total.tried += layer.tried;
    total.rejected += layer.rejected;
  }
  rows.push_back({"total", microseconds(total.default_seconds), "", microseconds(total.seconds),
                  message("{} candidates, {} rejected", total.tried, total.rejected)});
  std::cout << format_table(std::move(rows));
}

}  // namespace

void tune(const Options& options) {
  Options on_device = options;
  if (on_device.target == "auto") on_device.target = "opencl";
  Job job(on_device, true);
  if (options.strict) compile(job.graph(), job.context(), {.strict = true});
  const std::vector<opencl::TunedLayer> layers = [&] {
    Progress progress("tuning");
    return weft::tune(job.graph(), job.context(), job.inputs(),
                      [&](std::size_t done, std::size_t total) { progress.advance(done, total); });
  }();
  require(!layers.empty(), "{} has no convolution or matrix product on OpenCL", options.model);
  print(layers);
  require(
      std::ranges::all_of(layers, &opencl::TunedLayer::saved),
      "the results could not be saved; set WEFT_CACHE_DIR to a folder that only you can write to");
}

}  // namespace weft::command
