// What the example programs share.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <weft/weft.hpp>

namespace examples {

// A program's `main`: gives `body` the arguments, and turns an exception into a message and
// status 1.
int run_main(int argc, char** argv,
             const std::function<void(const std::vector<std::string>&)>& body);

// The CPU, and OpenCL if there is a device.
std::vector<weft::TargetHint> available_targets();

// "cpu (avx2, 4 threads)" or "opencl (the device's name)".
std::string target_name(const weft::GraphContext& context);

// The median time of a few runs, after one that warms up.
double median_milliseconds(weft::Session& session, weft::Bindings inputs);

// The graph's first output according to the reference.
weft::Tensor reference_output(const weft::Graph& graph, weft::Bindings inputs);

// Runs the graph, strictly, on each available target. Prints each plan; then each time, and how far
// the first output lies from `expected`, which `source` gave. Throws if that is over 1e-4 anywhere.
void compare_targets(const weft::Graph& graph, weft::Bindings inputs,
                     const weft::TensorView& expected, const std::string& source = "the reference");

}  // namespace examples
