#include "tests/fuzz/mutation.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>

#include "compute/files/mapped_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t capacity);

namespace weft::fuzz {

void mutate_bytes(std::string& bytes, Random& /*random*/) {
  const std::size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
}

std::int64_t awkward_integer(std::int64_t old, Random& random) {
  static constexpr int kPowers[] = {5,  6,  7,  8,  10, 12, 15, 16, 18,
                                    20, 24, 30, 31, 32, 40, 56, 62, 63};
  const std::uint64_t nudge = random.integer(-1, 1);
  switch (random.integer(0, 5)) {
    case 0: return static_cast<std::int64_t>(old + (nudge | 1));
    case 1: return random.integer(0, 1);
    case 2: return random.integer(-4, 9);
    case 3: return random.integer(0, 70);
    default: break;
  }
  const std::uint64_t edge = (std::uint64_t{1} << any_of(kPowers, random)) + nudge;
  return static_cast<std::int64_t>(one_in(4, random) ? -edge : edge);
}

void mutate_integer(std::span<char> bytes, Random& random) {
  const auto old = static_cast<std::int64_t>(little_endian({bytes.data(), bytes.size()}));
  const std::int64_t value = awkward_integer(old, random);
  std::memcpy(bytes.data(), &value, bytes.size());
}

void mutate_float(char* bytes, Random& random) {
  static constexpr float kValues[] = {0,      1e-45F, FLT_MIN, 1e-20F,   1e-6F, 0.01F,
                                      0.5F,   1,      2,       7.3F,     300,   65536,
                                      0x1p31, 1e19F,  FLT_MAX, INFINITY, NAN};
  const float value = any_of(kValues, random) * (one_in(4, random) ? -1.0F : 1.0F);
  std::memcpy(bytes, &value, sizeof value);
}

void mutate_element(std::span<char> bytes, Random& random) {
  if (bytes.empty()) return;
  std::size_t size = one_in(8, random) ? 1 : random.coin() ? 4 : 8;
  while (bytes.size() % size != 0) size /= 2;
  const auto element = bytes.subspan(random.integer(0, std::ssize(bytes) - 1) / size * size, size);
  if (size == sizeof(float) && random.coin()) return mutate_float(element.data(), random);
  mutate_integer(element, random);
}

}  // namespace weft::fuzz
