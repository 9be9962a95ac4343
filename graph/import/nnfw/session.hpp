// The state behind the C API. Its members throw, and c_api.cpp turns that into statuses.
#pragma once

#include <nnfw.h>

#include <future>
#include <map>

#include <weft/weft.hpp>

namespace weft::nnfw {

// An error with a status of its own.
struct Failure : Error {
  Failure(NNFW_STATUS status, const std::string& text) : Error(text), status(status) {}
  NNFW_STATUS status;
};

enum class Side { INPUT, OUTPUT };

class Runtime {
 public:
  void load(const std::string& path);
  void set_config(const std::string& key, const std::string& value);
  void set_default_backend(const std::string& backend);
  void set_available_backends(const std::string& backends);
  void set_operator_backend(const std::string& type, const std::string& backend);
  void set_layout(Side side, std::size_t index, NNFW_LAYOUT layout);
  void set_input_shape(std::size_t index, const Shape& shape);
  void prepare();

  void bind(Side side, std::size_t index, DataType type, const void* buffer, std::size_t bytes);
  void run();
  void run_async();
  void await();

  std::size_t count(Side side);
  TensorInfo info(Side side, std::size_t index);

 private:
  enum class Stage { CREATED, LOADED, PREPARED, RUNNING };

  struct Slot {
    std::string name;
    TensorInfo info;
    NNFW_LAYOUT layout = NNFW_LAYOUT_NONE;
    const void* buffer = nullptr;
    std::size_t bytes = 0;
  };

  void expect(std::initializer_list<Stage> allowed) const;
  Slot& slot(Side side, std::size_t index);
  TensorView view_of(const Slot& slot) const;
  TensorView input_view(const Slot& input) const;
  TensorView output_view(const Slot& output) const;
  void infer_outputs();
  void compile_model();
  void execute();

  Stage stage_ = Stage::CREATED;
  Limits limits_;
  std::optional<ImportedModel> model_;
  std::vector<Slot> inputs_;
  std::vector<Slot> outputs_;
  bool outputs_are_current_ = false;
  bool has_run_ = false;  // With the present shapes.
  std::string default_backend_;
  std::string available_backends_;
  std::map<std::string, std::string> operator_backends_;
  bool shapes_are_open_ = false;
  std::optional<Session> session_;
  std::vector<Binding> input_bindings_;
  std::vector<Binding> output_bindings_;
  std::future<void> running_;  // Last, so that a run ends before anything that it uses.
};

}  // namespace weft::nnfw
