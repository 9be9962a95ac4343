// Mutations that keep a file well-formed, and so reach the shape rules, the passes and the kernels.
#pragma once

#include <span>
#include <string>

#include "tests/fixtures/random.hpp"

namespace weft::fuzz {

using test::Random;

void mutate_onnx(std::string& bytes, Random& random);
void mutate_tflite(std::string& bytes, Random& random);
void mutate_safetensors(std::string& bytes, Random& random);
void mutate_npy(std::string& bytes, Random& random);

// libFuzzer's own, which know no format.
void mutate_bytes(std::string& bytes, Random& random);

// A neighbour of `old`, a small number, or one at the edge of some type.
std::int64_t awkward_integer(std::int64_t old, Random& random);

// Overwrites an integer of 1 to 8 bytes, or a float.
void mutate_integer(std::span<char> bytes, Random& random);
void mutate_float(char* bytes, Random& random);
// One element of an array whose type is not known.
void mutate_element(std::span<char> bytes, Random& random);

inline bool one_in(int chances, Random& random) { return random.integer(1, chances) == 1; }

// Of a list that is not empty.
template <class List>
auto& any_of(List& list, Random& random) {
  return list[random.integer(0, std::ssize(list) - 1)];
}

}  // namespace weft::fuzz
