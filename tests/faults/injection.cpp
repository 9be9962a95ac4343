#include "tests/faults/injection.hpp"

#include <gtest/gtest.h>
#include <sys/prctl.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>

namespace weft::test {
namespace {

std::atomic<Resource*> failing = nullptr;
std::atomic<long> first_failure = LONG_MAX;
std::atomic<Outage> outage = Outage::ONCE;
std::atomic<bool> is_exposed = false;
std::atomic<bool> has_struck = false;
std::atomic<long> recoveries = 0;

// Heap blocks, mappings, OpenCL references and open files.
std::array<long, 4> holdings() {
  const long files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  return {heap.held, mappings.held, opencl_calls.held, files};
}

void run_failing_at(long request, Resource& resource, const std::function<void()>& scenario) {
  resource.requests = 0;
  first_failure = request;
  has_struck = false;
  failing = &resource;
  try {
    scenario();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "it threw: " << error.what();
  }
  failing = nullptr;
}

}  // namespace

constinit Resource heap;
constinit Resource mappings;
constinit Resource opencl_calls;
constinit std::atomic<long> transfers_in_flight = 0;
constinit thread_local int driver_calls_open = 0;

// Threads inherit the name of the one that starts them.
bool is_in_driver() {
  thread_local const bool is_drivers_own = [] {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    return std::string_view(name.data()) == kDriverThreadName;
  }();
  return driver_calls_open > 0 || is_drivers_own;
}

bool Resource::refuses() {
  if (failing != this || !is_exposed) return false;
  const long number = requests++;
  const bool fails = outage == Outage::ONCE ? number == first_failure : number >= first_failure;
  if (fails) has_struck = true;
  return fails;
}

Exposure::Exposure() { is_exposed = true; }

Exposure::~Exposure() { is_exposed = false; }

void recover() {
  first_failure = LONG_MAX;
  ++recoveries;
  EXPECT_TRUE(has_struck);
  EXPECT_EQ(transfers_in_flight, 0);
}

void sweep(Resource& resource, long trials, const std::function<void()>& scenario,
           std::initializer_list<Outage> outages) {
  // The first run fills what outlives a scenario, such as a device's programs.
  for (int run = 0; run < 2; ++run) run_failing_at(LONG_MAX, resource, scenario);
  const long requests = resource.requests;
  const bool tries_all = std::getenv("WEFT_TEST_EVERY_FAULT") != nullptr;
  const long step = tries_all ? 1 : std::max(1L, requests / trials);
  const std::array<long, 4> before = holdings();
  recoveries = 0;
  for (long request = step / 2, turn = 0; request < requests; request += step, ++turn) {
    outage = outages.begin()[turn % std::ssize(outages)];
    run_failing_at(request, resource, scenario);
    const std::array<long, 4> after = holdings();
    ASSERT_FALSE(testing::Test::HasFailure()) << "at request " << request << " of " << requests;
    ASSERT_EQ(after, before) << "at request " << request << " of " << requests;
  }
  EXPECT_GT(recoveries, 0);
  if (tries_all) std::printf("%ld requests, %ld errors\n", requests, recoveries.load());
}

}  // namespace weft::test
