#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>

#include "compute/printable.hpp"
#include "graph/command/commands.hpp"

namespace weft::command {
namespace {

void add_image_options(CLI::App& command, ImageOptions& options) {
  const std::string group = "For images";
  const auto add_choice = [&](const char* name, std::string& choice, const char* help,
                              const std::vector<std::string>& choices) {
    return command.add_option(name, choice, help)->check(CLI::IsMember(choices))->group(group);
  };
  add_choice("--fit", options.fit, "How an image gets the input's size; by default stretch",
             {"stretch", "crop", "letterbox"});
  CLI::Option* preset = add_choice("--normalize", options.normalize,
                                   "To 0..1 (the default for floats), -1..1, ImageNet's or 0..255",
                                   {"unit", "signed", "imagenet", "none"});
  const auto add_numbers = [&](const char* name, std::vector<float>& numbers, const char* help) {
    CLI::Option* option = command.add_option(name, numbers, help)->group(group);
    option->type_name("A[,B,C]")->delimiter(',')->allow_extra_args(false)->excludes(preset);
  };
  add_numbers("--mean", options.mean, "Subtracted from pixels of 0..255");
  add_numbers("--std", options.deviation, "What they are then divided by");
  command.add_flag("--bgr", options.bgr, "Blue first")->group(group);
}

void add_limit_options(CLI::App& command, Limits& limits) {
  const auto add = [&](const char* name, auto& limit, const char* help) {
    return command.add_option(name, limit, help)->group("Limits")->capture_default_str();
  };
  add("--max-nodes", limits.nodes, "Nodes, those of unrolled layers included")
      ->check(CLI::PositiveNumber);
  add("--max-nesting", limits.nesting, "Subgraphs within subgraphs")->check(CLI::PositiveNumber);
  add("--max-memory", limits.memory, "Bytes of tensors, such as 64GiB")
      ->transform(CLI::AsSizeValue(true));
}

CLI::Option* add_repeated(CLI::App& command, const char* option, std::vector<std::string>& list,
                          const char* form, const char* help) {
  return command.add_option(option, list, help)->type_name(form)->allow_extra_args(false);
}

// With the options of any command that computes with a model.
CLI::App& add_file_command(CLI::App& app, const char* name, const char* purpose, Options& options,
                           void (*action)(const Options&)) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.add_option("MODEL", options.model, "An ONNX or TFLite file")->required();
  add_repeated(command, "--shape", options.shapes, "NAME=1x3x224x224", "An input's shape");
  command.add_option("--target", options.target, "auto, cpu, neon, opencl or reference");
  command.add_option("--threads", options.threads, "CPU threads; by default one per big core");
  command.add_option("--device", options.device, "An OpenCL device's index or part of its name");
  add_image_options(command, options.image);
  add_limit_options(command, options.limits);
  command.callback([&options, action] { action(options); });
  return command;
}

CLI::App& add_model_command(CLI::App& app, const char* name, const char* purpose, Options& options,
                            void (*action)(const Options&)) {
  CLI::App& command = add_file_command(app, name, purpose, options, action);
  add_repeated(command, "--input", options.inputs, "NAME=FILE",
               "An input, as a .npy, JPEG, PNG or BMP file");
  add_repeated(command, "--place", options.places, "NODE_OR_OPERATOR=TARGET",
               "A target for some nodes");
  command.add_option("--precision", options.precision, "The narrowest arithmetic allowed")
      ->check(CLI::IsMember({"f32", "f16", "bf16"}));
  command.add_option("--convolution", options.convolution, "The method; gemm rounds least")
      ->check(CLI::IsMember({"auto", "gemm"}));
  command.add_flag("--strict", options.strict, "A target that cannot be served is an error");
  command.add_flag("--debug", options.debug, "Print every node's outputs as JSON lines");
  command.add_option("--profile", options.profile, "Write a trace for Perfetto")->type_name("FILE");
  return command;
}

void add_quantize_command(CLI::App& app, Options& options) {
  CLI::App& command = add_file_command(
      app, "quantize", "Save a model in 8 bits, and print the error per layer", options, quantize);
  add_repeated(command, "--samples", options.samples, "NAME=DIR",
               "A folder of typical inputs, as .npy, JPEG, PNG or BMP files")
      ->required();
  command.add_option("--output", options.output, "The ONNX file to write")
      ->type_name("FILE")
      ->required();
  command.add_option("--calibration", options.calibration, "How to choose ranges")
      ->check(CLI::IsMember({"least-error", "min-max"}))
      ->capture_default_str();
  add_repeated(command, "--keep-float", options.keep_float, "NODE_OR_OPERATOR",
               "Nodes to leave in float32");
  command.add_flag("--json", options.json, "Print JSON");
}

void add_commands(CLI::App& app, Options& options) {
  add_model_command(app, "run", "Run a model and save its outputs", options, run)
      .add_option("--output-dir", options.output_dir, "Where output_0.npy and so on go")
      ->type_name("DIR");
  CLI::App& timing = add_model_command(app, "bench", "Time a model", options, bench);
  timing.add_flag("--json", options.json, "Print JSON");
  timing.add_option("--seconds", options.seconds, "How long to time it; by default 1")
      ->check(CLI::Range(0.0, 3600.0));
  CLI::App& plan = add_model_command(app, "inspect", "Print a model's plan", options, inspect);
  plan.add_flag("--json", options.json, "As JSON")
      ->excludes(plan.add_flag("--dot", options.dot, "For Graphviz"));
  add_model_command(app, "verify", "Compare a target with the reference, node by node", options,
                    verify);
  add_quantize_command(app, options);
  add_model_command(app, "tune", "Find and keep the fastest OpenCL kernels for a model", options,
                    tune);
  app.add_subcommand("devices", "List what this machine offers")->callback(devices);
  app.add_subcommand("ops", "List the types that each target takes, by operator")
      ->callback([&options] { ops(options); })
      ->add_option("--device", options.device, "An OpenCL device's index or part of its name");
}

}  // namespace
}  // namespace weft::command

int main(int argc, char** argv) {
  CLI::App app{"Runs neural networks on the CPU and on OpenCL.", "weft"};
  app.require_subcommand(1);
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  weft::command::Options options;
  weft::command::add_commands(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "weft: " << weft::printable(error.what(), "\n") << '\n';
    return 1;
  }
  return std::cout.flush() ? 0 : 1;
}
