// Runs the cases whose names contain the argument, each between two marks for the instruction
// counter, and prints their names.
#include <cstdio>

#include "benchmarks/support/prepared_case.hpp"

namespace {

void mark() {
#if defined(__aarch64__)
  asm volatile("hint #127" ::: "memory");
#endif
}

}  // namespace

int main(int argc, char** argv) {
  for (const weft::bench::Case& benchmark : weft::bench::cases()) {
    if (argc > 1 && benchmark.name.find(argv[1]) == std::string::npos) continue;
    weft::bench::PreparedCase prepared(benchmark, nullptr, nullptr);
    prepared.check();
    std::printf("%s\n", benchmark.name.c_str());
    mark();
    prepared.run();
    mark();
  }
}
