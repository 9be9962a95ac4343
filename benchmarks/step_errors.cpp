// Prints how far a network's outputs lie from the CPU's, on a device that poses as a GPU with
// one of the products' steps. A device without the step's instructions runs their twin.
#include <algorithm>
#include <iostream>

#include <weft/import.hpp>
#include <weft/weft.hpp>

#include "compute/message.hpp"
#include "support/driver.hpp"
#include "tests/fixtures/random.hpp"

namespace weft::bench {
namespace {

constexpr std::string_view kUsage =
    "usage: step_errors plain|dot|mma|f16|halves MODEL\n"
    "  mma is for float32 and codes, f16 sums in float32, and halves in float16";

GraphContext posing_for(const std::string& step) {
  const auto device = opencl::open_device();
  opencl::DeviceInfo info = device->info();
  if (info.is_cpu) info.has_local_memory = false;
  info.is_cpu = false;
  info.has_byte_dot = step == "dot";
  info.has_half = step == "halves";
  if (step != "mma") {
    info.matrix_units = opencl::MatrixUnits::NONE;
  } else if (info.matrix_units == opencl::MatrixUnits::NONE) {
    info.matrix_units = opencl::MatrixUnits::EMULATED;
  }
  return GraphContext{{.target = TargetHint::OPENCL, .opencl_device = device->posing_as(info)}};
}

void compare(const std::vector<std::string>& arguments) {
  const std::vector<std::string> steps{"plain", "dot", "mma", "f16", "halves"};
  if (arguments.size() != 2 || std::ranges::count(steps, arguments[0]) == 0) fail("{}", kUsage);
  const std::string& step = arguments[0];
  const ImportedModel file = load_model(arguments[1]);
  const Precision precision = step == "f16" || step == "halves" ? Precision::F16 : Precision::F32;
  const Model posed = compile(file.graph({}, {.precision = precision}), posing_for(step));
  const Tensor x = test::Random().tensor(posed.inputs().at(0).info);
  Session on_device{posed};
  Session on_cpu{compile(file.graph(), GraphContext{{.target = TargetHint::CPU}})};
  for (Session* session : {&on_device, &on_cpu}) session->run({{posed.inputs()[0].name, x}});
  std::cout << on_device.plan() << '\n';
  for (const std::string& name : file.output_names()) {
    const double error = relative_error(on_device.output(name), on_cpu.output(name));
    std::cout << message("{} is off by {:.2g}\n", name, error);
  }
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) { return examples::run_main(argc, argv, weft::bench::compare); }
