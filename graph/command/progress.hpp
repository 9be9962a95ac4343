#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace weft::command {

// While it lives, shows what is being done and for how long, on one line of standard error. It
// shows nothing unless that is a terminal and the work takes a while, and leaves the line empty.
class Progress {
 public:
  explicit Progress(std::string activity);
  ~Progress();

  // Says how many steps are done.
  void advance(std::size_t done, std::size_t total);

 private:
  void draw_until_done();

  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_done_ = false;
  std::string activity_;
  std::string steps_;
  std::thread painter_;
};

}  // namespace weft::command
