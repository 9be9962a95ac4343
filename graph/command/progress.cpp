#include "graph/command/progress.hpp"

#include <unistd.h>

#include <chrono>
#include <iostream>

#include "compute/message.hpp"

namespace weft::command {

Progress::Progress(std::string activity) : activity_(std::move(activity)) {
  if (isatty(STDERR_FILENO) != 0) painter_ = std::thread([this] { draw_until_done(); });
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    is_done_ = true;
  }
  finished_.notify_one();
  painter_.join();
}

void Progress::advance(std::size_t done, std::size_t total) {
  const std::scoped_lock lock(mutex_);
  steps_ = message(", step {} of {}", done, total);
}

// Each line is padded to cover the one before.
void Progress::draw_until_done() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::string line;
  std::unique_lock lock(mutex_);
  while (!finished_.wait_for(lock, line.empty() ? 400ms : 100ms, [this] { return is_done_; })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    line = message("{:{}}", message("{}{}: {:.1f} s", activity_, steps_, elapsed.count()),
                   line.size());
    std::cerr << '\r' + line;
  }
  if (!line.empty()) std::cerr << '\r' + std::string(line.size(), ' ') + '\r';
}

}  // namespace weft::command
