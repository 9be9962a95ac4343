// The host program's locale, floating-point mode and signals.
#include <barrier>
#include <cfenv>
#include <csignal>
#include <cstring>
#include <sstream>

#include "tests/faults/comma_locale.hpp"
#include "tests/faults/networks.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

// Rounds upwards and flushes subnormal numbers to zero, as games and audio programs do.
class OddFloatMode {
 public:
  OddFloatMode() {
    std::fegetenv(&usual_);
    std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
    asm volatile("mrs x9, fpcr; orr x9, x9, #0x1000000; msr fpcr, x9" : : : "x9");
#endif
  }
  OddFloatMode(const OddFloatMode&) = delete;
  OddFloatMode& operator=(const OddFloatMode&) = delete;
  ~OddFloatMode() { std::fesetenv(&usual_); }

  static bool is_in_force() {
    const volatile float tiny = 1e-20F;
    return 1 + tiny > 1;
  }

 private:
  std::fenv_t usual_{};
};

struct OddPool final : IThreadPool {
  int threads() const override { return 3; }
  void parallel_for(std::int64_t count, Task task) override {
    const OddFloatMode mode;
    for (std::int64_t index = 0; index < count; ++index) task(index, 0);
  }
};

// Rounds to codes and passes through subnormal numbers, in enough pieces for several threads.
Graph sensitive(const Tensor& bias) {
  Graph graph;
  const Value x = graph.input("x", {1 << 17});
  const Value rounded = dequantize(quantize(x, DataType::I8, Quantization(0.01F, 0)));
  graph.output("y", x * 1e-20F * 1e-20F * 1e30F * 1e10F + rounded + Value(bias) / 3.0F);
  return graph;
}

TEST(FloatMode, ChangesNoResultAndIsLeftAsItWas) {
  const Tensor x = Random().floats({1 << 17});
  const Tensor bias({1}, std::vector{0.7F});
  const Tensor expected = result_on_cpu(sensitive(bias), x);
  std::vector<Tensor> results;
  {
    const OddFloatMode mode;
    for (const GraphContext& context :
         {on_cpu(1), on_cpu(3),
          GraphContext{{.target = TargetHint::CPU, .thread_pool = std::make_shared<OddPool>()}}}) {
      Session session{compile(sensitive(bias), context)};
      results.push_back(result_of(session, x));
      EXPECT_THROW(session.run({}), Error);
      EXPECT_TRUE(OddFloatMode::is_in_force());
    }
  }
  for (const Tensor& result : results) {
    EXPECT_EQ(std::memcmp(result.data, expected.data, expected.info.bytes()), 0);
  }
}

bool blocks(int number) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, number) == 1;
}

TEST(Workers, TakeNoneOfTheProcesssSignalsAndNotItsFloatMode) {
  const OddFloatMode mode;
  std::barrier all_threads(3);
  make_thread_pool(3)->parallel_for(3, [&](std::int64_t /*index*/, int thread) {
    all_threads.arrive_and_wait();
    for (const int number : {SIGINT, SIGTERM, SIGALRM, SIGCHLD})
      EXPECT_EQ(blocks(number), thread > 0);
    EXPECT_FALSE(blocks(SIGSEGV));
    EXPECT_EQ(OddFloatMode::is_in_force(), thread == 0);
  });
}

std::string all_that_is_written() {
  const ScratchFolder folder;
  std::ostringstream text;
  save_npy(folder / "x.npy", Random().floats({1, 16, 8, 8}));
  save_npy(folder / "long.npy", Random().floats({1234}));
  text << std::ifstream(folder / "long.npy").rdbuf();
  Session session{compile(classifier(), on_cpu(1), {.tap = json_lines(text)})};
  session.run({{"x", load_npy(folder / "x.npy")}});
  const Profile profile{{{session.plan().steps[1], 1234.5, 6789.25}}};
  text << session.plan() << to_dot(session.plan()) << profile << to_trace(profile);
  return text.str();
}

TEST(Locale, ADecimalCommaChangesNothingAndIsLeftAsItWas) {
  const std::string expected = all_that_is_written();
  const CommaLocale locale;
  ASSERT_TRUE(CommaLocale::is_in_force()) << "localedef could not make the locale";
  EXPECT_TRUE(all_that_is_written() == expected);
  EXPECT_TRUE(CommaLocale::is_in_force());
}

}  // namespace
}  // namespace weft::test
