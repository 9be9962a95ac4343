// The fuzzers, as one program: `--target=NAME` picks one, and the other options are libFuzzer's.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/exercise.hpp"
#include "tests/fuzz/mutation.hpp"

namespace weft::fuzz {
namespace {

struct Target {
  std::string_view option;
  void (*run)(std::string_view bytes);
  void (*mutate)(std::string& bytes, Random& random);
};

constexpr Target kTargets[] = {
    {"--target=onnx", run_model, mutate_onnx},
    {"--target=tflite", run_model, mutate_tflite},
    {"--target=safetensors", run_safetensors, mutate_safetensors},
    {"--target=npy", run_npy, mutate_npy},
    {"--target=cache", run_with_edited_cache, mutate_bytes},
};

const Target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const char* argument : std::span(*arguments, *count)) {
    const Target* found = std::ranges::find(kTargets, argument, &Target::option);
    if (found != std::end(kTargets)) chosen = found;
  }
  if (chosen != nullptr) return 0;
  std::fputs("expected --target=onnx, tflite, safetensors, npy or cache\n", stderr);
  std::exit(2);
}

// Any other exception than an `Error` is a finding.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    chosen->run({data, size});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): bad input is to be refused.
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  Random random(seed);
  std::string bytes(data, size);
  (one_in(10, random) ? mutate_bytes : chosen->mutate)(bytes, random);
  return bytes.copy(data, capacity);
}

// NOLINTEND(readability-identifier-naming)

}  // namespace weft::fuzz
