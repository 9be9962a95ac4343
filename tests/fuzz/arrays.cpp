// The two formats for arrays. Each is a size, a header of that much text, and the data.
#include <charconv>
#include <cstring>

#include "compute/files/mapped_file.hpp"
#include "tests/fuzz/exercise.hpp"
#include "tests/fuzz/input_file.hpp"
#include "tests/fuzz/mutation.hpp"

namespace weft::fuzz {
namespace {

// Each array is added to an input, so that its data is read as a weight.
void exercise_as_weights(const std::vector<Tensor>& arrays, std::string_view bytes) {
  Graph graph(kLimits);
  const Value x = graph.input("x", {});
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Value array = graph.input_like(std::to_string(i), {arrays[i].info.type, {}});
    graph.output(std::to_string(i), x + cast(where(equal(x, 0), array, arrays[i]), DataType::F32));
  }
  exercise(graph, bytes);
}

void change_a_number(std::string& text, Random& random) {
  const std::size_t at = text.find_first_of("0123456789", random.integer(0, std::ssize(text)));
  if (at == std::string::npos) return;
  std::int64_t old = 0;
  const char* end = std::from_chars(&text[at], text.data() + text.size(), old).ptr;
  text.replace(at, end - &text[at], std::to_string(awkward_integer(old, random)));
}

// Keeps the header's size, which is `size` bytes from `at` on, true.
void mutate_header(std::string& bytes, std::size_t at, std::size_t size, Random& random) {
  if (bytes.size() < at + size) return mutate_bytes(bytes, random);
  std::string header = bytes.substr(at + size, little_endian(bytes.substr(at, size)));
  const std::size_t old_size = header.size();
  (random.coin() ? change_a_number : mutate_bytes)(header, random);
  const std::uint64_t new_size = header.size();
  std::memcpy(&bytes[at], &new_size, size);
  bytes.replace(at + size, old_size, header);
}

}  // namespace

void run_npy(std::string_view bytes) {
  exercise_as_weights({load_npy(write_file("array", bytes))}, bytes);
}

void run_safetensors(std::string_view bytes) {
  const Weights weights = load_safetensors(write_file("weights", bytes));
  std::vector<Tensor> arrays;
  for (const std::string& name : weights.names()) arrays.push_back(weights[name]);
  exercise_as_weights(arrays, bytes);
}

void mutate_npy(std::string& bytes, Random& random) {
  mutate_header(bytes, 8, bytes.size() > 6 && bytes[6] == 1 ? 2 : 4, random);
}

void mutate_safetensors(std::string& bytes, Random& random) { mutate_header(bytes, 0, 8, random); }

}  // namespace weft::fuzz
