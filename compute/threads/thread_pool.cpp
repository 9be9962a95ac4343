#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include <weft/thread_pool.hpp>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "compute/threads/cores.hpp"
#include "compute/threads/start.hpp"

namespace weft {
namespace {

constexpr int kMaxThreads = CPU_SETSIZE;

// A guess: longer than the gaps within a run, far shorter than a video frame.
constexpr std::chrono::microseconds kSpinTime{300};

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
  asm volatile("yield");
#endif
}

// Returns false if `ready` stays false for the whole spin time.
template <class Predicate>
bool spin_until(const Predicate& ready) {
  constexpr int kSpinsPerClockRead = 64;
  std::chrono::steady_clock::time_point deadline;
  for (bool first = true;; first = false) {
    for (int spin = 0; spin < kSpinsPerClockRead; ++spin) {
      if (ready()) return true;
      relax();
    }
    const auto now = std::chrono::steady_clock::now();
    if (first) deadline = now + kSpinTime;
    if (now > deadline) return false;
  }
}

// Each thread starts on its own contiguous share of a job, so that from layer to layer it meets the
// data that it left in its cache, and then helps with the others' shares. The caller never waits
// for a worker to wake: workers join a job only while it is open.
class ThreadPool final : public IThreadPool {
 public:
  ThreadPool(int threads, const std::vector<int>& cores) : shares_(threads) {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    for (const int core : cores) CPU_SET(core, &mask);
    try {
      for (int thread = 1; thread < threads; ++thread) {
        starting_threads([&] { workers_.emplace_back([this, thread] { serve(thread); }); });
        pthread_setaffinity_np(workers_.back().native_handle(), sizeof mask, &mask);
      }
    } catch (...) {
      stop();
      throw;
    }
  }

  ~ThreadPool() override { stop(); }

  int threads() const override { return static_cast<int>(shares_.size()); }

  void parallel_for(std::int64_t count, Task task) override {
    if (count <= 1 || workers_.empty() || in_use_.exchange(true, std::memory_order_acquire)) {
      for (std::int64_t index = 0; index < count; ++index) task(index, 0);
      return;
    }
    for (int thread = 0; thread < threads(); ++thread) {
      const Range range = piece_of(count, threads(), thread);
      shares_[thread].next.store(range.begin, std::memory_order_relaxed);
      shares_[thread].end = range.end;
    }
    task_ = &task;
    members_.store(kOpen, std::memory_order_release);
    announce();

    work(0);
    members_.fetch_sub(kOpen);
    while (!spin_until([&] { return members_.load() == 0; })) std::this_thread::yield();
    in_use_.store(false, std::memory_order_release);
  }

 private:
  static constexpr std::uint32_t kOpen = 1U << 31;

  struct alignas(64) Share {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  void announce() {
    job_number_.fetch_add(1);
    if (sleepers_.load() > 0) job_number_.notify_all();
  }

  void stop() {
    stopping_.store(true);
    announce();
    for (std::thread& worker : workers_) worker.join();
  }

  void work(int thread) {
    for (int turn = 0; turn < threads(); ++turn) {
      Share& share = shares_[(thread + turn) % threads()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::int64_t index = share.next.fetch_add(1, std::memory_order_relaxed);
        if (index < share.end) (*task_)(index, thread);
      }
    }
  }

  bool join_open_job() {
    std::uint32_t members = members_.load();
    while (members & kOpen) {
      if (members_.compare_exchange_weak(members, members + 1)) return true;
    }
    return false;
  }

  void serve(int thread) {
    for (std::uint32_t seen = 0; !stopping_.load();) {
      if (!spin_until([&] { return job_number_.load() != seen; })) {
        ++sleepers_;
        job_number_.wait(seen);
        --sleepers_;
      }
      seen = job_number_.load();
      if (join_open_job()) {
        work(thread);
        --members_;
      }
    }
  }

  std::vector<Share> shares_;
  std::vector<std::thread> workers_;
  std::atomic<bool> in_use_ = false;
  alignas(64) std::atomic<std::uint32_t> job_number_ = 0;
  std::atomic<std::uint32_t> members_ = 0;  // `kOpen`, plus the workers inside the job.
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> stopping_ = false;
  const Task* task_ = nullptr;
};

}  // namespace

std::shared_ptr<IThreadPool> make_thread_pool(int threads, const std::vector<int>& cores) {
  require(threads >= 0 && threads <= kMaxThreads, "threads is {}; expected 0 (automatic) to {}",
          threads, kMaxThreads);
  const std::vector<Core> allowed = allowed_cores();
  for (const int core : cores) {
    require(std::ranges::find(allowed, core, &Core::id) != allowed.end(),
            "core {} is not one that this process may use", core);
  }
  std::vector<int> chosen = cores.empty() ? big_cores(allowed) : cores;
  const auto count = static_cast<int>(chosen.size());
  if (threads == 0) threads = std::min(count, cpu_quota().value_or(count));
  if (cores.empty() && threads > count) {
    chosen.clear();
    for (const Core& core : allowed) chosen.push_back(core.id);
  }
  return std::make_shared<ThreadPool>(threads, chosen);
}

}  // namespace weft
