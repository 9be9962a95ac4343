#include "compute/threads/float_mode.hpp"

#include <cfenv>

namespace weft {
namespace {

using Register = std::uintptr_t;

// `kModeBits` are those that select rounding, flushing and traps.
#if defined(__x86_64__)
constexpr Register kModeBits = 0xffc0;
constexpr Register kDefault = 0x1f80;
Register read_mode() { return __builtin_ia32_stmxcsr(); }
void write_mode(Register mode) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr Register kModeBits = 0x07c89f07;
constexpr Register kDefault = 0;
Register read_mode() {
  Register mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void write_mode(Register mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#elif defined(__arm__) && defined(__ARM_FP)
constexpr Register kModeBits = 0x07c89f00;
constexpr Register kDefault = 0;
Register read_mode() {
  Register mode = 0;
  asm volatile("vmrs %0, fpscr" : "=r"(mode));
  return mode;
}
void write_mode(Register mode) { asm volatile("vmsr fpscr, %0" : : "r"(mode)); }
#else
constexpr Register kModeBits = ~Register{0};
constexpr Register kDefault = FE_TONEAREST;
Register read_mode() { return std::fegetround(); }
void write_mode(Register mode) { std::fesetround(static_cast<int>(mode)); }
#endif

bool is_default(Register mode) { return (mode & kModeBits) == kDefault; }

}  // namespace

DefaultFloatMode::DefaultFloatMode() : found_(read_mode()) {
  if (!is_default(found_)) write_mode((found_ & ~kModeBits) | kDefault);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (!is_default(found_)) write_mode(found_);
}

}  // namespace weft
