#include <algorithm>
#include <atomic>
#include <thread>

#include <weft/thread_pool.hpp>

#include "compute/threads/cores.hpp"
#include "tests/support/errors.hpp"

namespace weft::test {
namespace {

void expect_each_index_once(IThreadPool& pool, int count) {
  std::vector<int> visits(count);
  std::vector<std::atomic<int>> occupants(pool.threads());
  pool.parallel_for(count, [&](std::int64_t index, int thread) {
    EXPECT_EQ(occupants.at(thread)++, 0);
    ++visits[index];
    --occupants[thread];
  });
  EXPECT_EQ(std::ranges::count(visits, 1), count);
}

TEST(ThreadPool, RunsEachIndexOnce) {
  for (const int threads : {1, 2, 5}) {
    const auto pool = make_thread_pool(threads);
    for (int count = 0; count < 100; ++count) expect_each_index_once(*pool, count);
  }
}

TEST(ThreadPool, WakesSleepingWorkers) {
  const auto pool = make_thread_pool(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<int> arrived = 0;
  pool->parallel_for(2, [&](std::int64_t /*index*/, int /*thread*/) {
    ++arrived;
    while (arrived < 2) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 2);
}

TEST(ThreadPool, ServesConcurrentCallers) {
  const auto pool = make_thread_pool(3);
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 100; ++round) expect_each_index_once(*pool, 37);
    });
  }
}

TEST(ThreadPool, TakesItsSizeFromTheChosenCores) {
  EXPECT_EQ(make_thread_pool(0, {allowed_cores().front().id})->threads(), 1);
  EXPECT_TRUE(fails_with([] { make_thread_pool(-1); }, {"threads is -1"}));
  EXPECT_TRUE(fails_with([] { make_thread_pool(1, {99999}); }, {"core 99999"}));
}

TEST(Cores, OnlyLittleCoresAreLeftOut) {
  using Cores = std::vector<Core>;
  EXPECT_EQ(big_cores(Cores{{0, 414}, {1, 414}, {2, 1024}}), std::vector{2});
  EXPECT_EQ(big_cores(Cores{{0, 160}, {1, 498}, {2, 1024}}), (std::vector{1, 2}));
  EXPECT_EQ(big_cores(Cores{{0, 1009}, {1, 1024}}), (std::vector{0, 1}));
  EXPECT_EQ(big_cores(Cores{{0, 0}, {1, 0}}), (std::vector{0, 1}));
}

}  // namespace
}  // namespace weft::test
