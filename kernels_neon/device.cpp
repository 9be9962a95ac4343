#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include <weft/cpu_target.hpp>

#include "compute/huge_page_pool.hpp"
#include "compute/message.hpp"
#include "kernels_neon/built_isas.hpp"

namespace weft::cpu {
namespace {

Isa available_isa_named(std::string_view name) {
  std::string names;
  for (const Isa isa : available_isas()) {
    if (to_string(isa) == name) return isa;
    names += (names.empty() ? "" : ", ") + to_string(isa);
  }
  fail("instruction set \"{}\" is not available; this machine has {}", name, names);
}

Isa default_isa() {
  const char* name = std::getenv("WEFT_ISA");
  return name != nullptr && *name != '\0' ? available_isa_named(name) : available_isas().front();
}

// Arm systems seldom report their caches; `typical` is then a Cortex-A76's.
std::size_t cache_bytes(int level, std::size_t typical) {
  const long reported = sysconf(level);
  return reported > 0 ? reported : typical;
}

// A server may report the sum over its groups of cores, of which a core reaches only its own.
constexpr std::size_t kMostL3Bytes = std::size_t{32} << 20;

// AMD's Zen cores do; Intel's and Arm's add in the units that multiply.
bool has_spare_adders() {
#if defined(__x86_64__)
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

std::vector<Extension> extensions_of(Isa isa) {
  std::vector<Extension> found;
#if defined(__aarch64__)
  const unsigned long first = getauxval(AT_HWCAP);
  const unsigned long second = getauxval(AT_HWCAP2);
  if ((first & HWCAP_ASIMDDP) != 0) found.push_back(Extension::DOTPROD);
  if ((second & HWCAP2_I8MM) != 0) found.push_back(Extension::I8MM);
  if ((first & HWCAP_ASIMDHP) != 0) found.push_back(Extension::FP16);
  if ((second & HWCAP2_BF16) != 0) found.push_back(Extension::BF16);
#elif defined(__x86_64__)
  const bool wide = isa == Isa::AVX512;
  if (wide && __builtin_cpu_supports("avx512bf16")) found.push_back(Extension::BF16);
  if (wide ? __builtin_cpu_supports("avx512vnni")
           : isa == Isa::AVX2 && __builtin_cpu_supports("avxvnni")) {
    found.push_back(Extension::VNNI);
  }
#endif
  std::erase_if(found, [isa](Extension extension) { return !is_built(isa, extension); });
  return found;
}

}  // namespace

std::string to_string(Extension extension) {
  static constexpr std::array kNames = {"dotprod", "i8mm", "fp16", "bf16", "vnni"};
  return kNames.at(static_cast<std::size_t>(extension));
}

std::string to_string(Isa isa) {
  static constexpr std::array kNames = {"portable", "neon", "avx2", "avx512"};
  return kNames.at(static_cast<std::size_t>(isa));
}

std::vector<Isa> available_isas() {
  std::vector<Isa> isas;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    isas.push_back(Isa::AVX512);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) isas.push_back(Isa::AVX2);
#elif defined(__arm__)
  constexpr unsigned long kNeeded = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
  require((getauxval(AT_HWCAP) & kNeeded) == kNeeded, "this processor lacks NEON or VFPv4");
#endif
  isas.push_back(kBaselineIsa);
  std::erase_if(isas, [](Isa isa) { return !is_built(isa); });
  return isas;
}

Device::Device() : Device(default_isa()) {}

Device::Device(Isa isa)
    : isa(available_isa_named(to_string(isa))),
      extensions(extensions_of(isa)),
      l1_bytes(cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 64 << 10)),
      l2_bytes(cache_bytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10)),
      l3_bytes(std::min(cache_bytes(_SC_LEVEL3_CACHE_SIZE, 2 << 20), kMostL3Bytes)),
      spare_adders(has_spare_adders()),
      weight_memory(std::make_shared<HugePagePool>()) {}

bool Device::has(Extension extension) const {
  return std::ranges::count(extensions, extension) > 0;
}

}  // namespace weft::cpu
