#include <weft/error.hpp>
#include <weft/tune.hpp>

namespace weft {

std::vector<opencl::TunedLayer> tune(const Graph& graph, const GraphContext& context,
                                     Bindings inputs, const opencl::TuningProgress& progress) {
  if (context.opencl_device() == nullptr) throw Error(context.opencl_absence());
  opencl::Tuner tuner(*context.opencl_device());
  const GraphContext watched{
      {.target = context.default_target(),
       .thread_pool = {std::make_shared<GraphContext>(context), &context.thread_pool()},
       .isa = context.cpu_device().isa,
       .opencl_device = tuner.device()}};
  Session(compile(graph, watched)).run(inputs);
  return tuner.tune(progress);
}

}  // namespace weft
