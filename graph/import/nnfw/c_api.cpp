#include <algorithm>
#include <array>
#include <cstring>

#include "compute/message.hpp"
#include "graph/import/nnfw/session.hpp"
#include "graph/import/nnfw/version.hpp"

struct nnfw_session {
  weft::nnfw::Runtime runtime;
  std::array<char, 4096> last_error = {};  // Fixed, so that it can report a lack of memory.
};

namespace {

using namespace weft;
using nnfw::Failure;
using nnfw::Runtime;
using nnfw::Side;

// In the order of NNFW_TYPE.
constexpr std::array kTypes = {DataType::F32, DataType::I32, DataType::U8, DataType::BOOL,
                               DataType::U8,  DataType::I64, DataType::I8, DataType::I16};

DataType type_of(NNFW_TYPE type) {
  require(static_cast<std::size_t>(type) < kTypes.size(), "{} is no NNFW_TYPE",
          static_cast<int>(type));
  return kTypes.at(type);
}

nnfw_tensorinfo to_tensorinfo(const TensorInfo& info) {
  const auto* type = std::ranges::find(kTypes, info.type);
  if (type == kTypes.end()) {
    throw Failure(NNFW_STATUS_UNSUPPORTED_DATA_TYPE, message("{} has no NNFW_TYPE", info));
  }
  require(info.rank() <= NNFW_MAX_RANK, "{} has more than {} axes", info, NNFW_MAX_RANK);
  nnfw_tensorinfo result{static_cast<NNFW_TYPE>(type - kTypes.begin()), info.rank(), {}};
  if (info.type == DataType::U8 && !info.quantization) result.dtype = NNFW_TYPE_TENSOR_UINT8;
  std::ranges::copy(info.shape, result.dims);
  return result;
}

Shape shape_of(const nnfw_tensorinfo& info) {
  require(info.rank >= 0 && info.rank <= NNFW_MAX_RANK, "the rank is {}; expected 0 to {}",
          info.rank, NNFW_MAX_RANK);
  return Shape(std::vector<std::int64_t>(info.dims, info.dims + info.rank));
}

// Runs `action` unless the session or one of `pointers` is null, and lets no exception out.
template <class Action, class... Pointers>
NNFW_STATUS call(nnfw_session* session, const Action& action,
                 const Pointers*... pointers) noexcept {
  if (session == nullptr) return NNFW_STATUS_UNEXPECTED_NULL;
  const auto report = [&](NNFW_STATUS status, const char* text) {
    std::strncpy(session->last_error.data(), text, session->last_error.size() - 1);
    return status;
  };
  if ((!pointers || ...)) return report(NNFW_STATUS_UNEXPECTED_NULL, "an argument is null");
  try {
    action(session->runtime);
    return NNFW_STATUS_NO_ERROR;
  } catch (const Failure& failure) {
    return report(failure.status, failure.what());
  } catch (const OutOfMemoryError& error) {
    return report(NNFW_STATUS_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return report(NNFW_STATUS_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return report(NNFW_STATUS_ERROR, error.what());
  }
}

}  // namespace

NNFW_STATUS nnfw_create_session(nnfw_session** session) {
  if (session == nullptr) return NNFW_STATUS_UNEXPECTED_NULL;
  *session = new (std::nothrow) nnfw_session;
  return *session != nullptr ? NNFW_STATUS_NO_ERROR : NNFW_STATUS_OUT_OF_MEMORY;
}

NNFW_STATUS nnfw_close_session(nnfw_session* session) {
  delete session;
  return NNFW_STATUS_NO_ERROR;
}

NNFW_STATUS nnfw_set_config(nnfw_session* session, const char* key, const char* value) {
  return call(session, [&](Runtime& runtime) { runtime.set_config(key, value); }, key, value);
}

NNFW_STATUS nnfw_load_model_from_file(nnfw_session* session, const char* path) {
  return call(session, [&](Runtime& runtime) { runtime.load(path); }, path);
}

NNFW_STATUS nnfw_set_workspace(nnfw_session* session, const char* directory) {
  return call(session, [](Runtime& /*runtime*/) {}, directory);
}

NNFW_STATUS nnfw_set_default_backend(nnfw_session* session, const char* backend) {
  return call(session, [&](Runtime& runtime) { runtime.set_default_backend(backend); }, backend);
}

NNFW_STATUS nnfw_set_available_backends(nnfw_session* session, const char* backends) {
  return call(
      session, [&](Runtime& runtime) { runtime.set_available_backends(backends); }, backends);
}

NNFW_STATUS nnfw_set_op_backend(nnfw_session* session, const char* op, const char* backend) {
  return call(
      session, [&](Runtime& runtime) { runtime.set_operator_backend(op, backend); }, op, backend);
}

NNFW_STATUS nnfw_set_input_layout(nnfw_session* session, uint32_t index, NNFW_LAYOUT layout) {
  return call(session, [&](Runtime& runtime) { runtime.set_layout(Side::INPUT, index, layout); });
}

NNFW_STATUS nnfw_set_output_layout(nnfw_session* session, uint32_t index, NNFW_LAYOUT layout) {
  return call(session, [&](Runtime& runtime) { runtime.set_layout(Side::OUTPUT, index, layout); });
}

NNFW_STATUS nnfw_set_input_tensorinfo(nnfw_session* session, uint32_t index,
                                      const nnfw_tensorinfo* info) {
  return call(
      session, [&](Runtime& runtime) { runtime.set_input_shape(index, shape_of(*info)); }, info);
}

NNFW_STATUS nnfw_apply_tensorinfo(nnfw_session* session, uint32_t index, nnfw_tensorinfo info) {
  return nnfw_set_input_tensorinfo(session, index, &info);
}

NNFW_STATUS nnfw_prepare(nnfw_session* session) {
  return call(session, [](Runtime& runtime) { runtime.prepare(); });
}

NNFW_STATUS nnfw_set_input(nnfw_session* session, uint32_t index, NNFW_TYPE type,
                           const void* buffer, size_t length) {
  return call(session, [&](Runtime& runtime) {
    runtime.bind(Side::INPUT, index, type_of(type), buffer, length);
  });
}

NNFW_STATUS nnfw_set_output(nnfw_session* session, uint32_t index, NNFW_TYPE type, void* buffer,
                            size_t length) {
  return call(session, [&](Runtime& runtime) {
    runtime.bind(Side::OUTPUT, index, type_of(type), buffer, length);
  });
}

NNFW_STATUS nnfw_run(nnfw_session* session) {
  return call(session, [](Runtime& runtime) { runtime.run(); });
}

NNFW_STATUS nnfw_run_async(nnfw_session* session) {
  return call(session, [](Runtime& runtime) { runtime.run_async(); });
}

NNFW_STATUS nnfw_await(nnfw_session* session) {
  return call(session, [](Runtime& runtime) { runtime.await(); });
}

NNFW_STATUS nnfw_input_size(nnfw_session* session, uint32_t* number) {
  return call(session, [&](Runtime& runtime) { *number = runtime.count(Side::INPUT); }, number);
}

NNFW_STATUS nnfw_output_size(nnfw_session* session, uint32_t* number) {
  return call(session, [&](Runtime& runtime) { *number = runtime.count(Side::OUTPUT); }, number);
}

NNFW_STATUS nnfw_input_tensorinfo(nnfw_session* session, uint32_t index, nnfw_tensorinfo* info) {
  return call(
      session, [&](Runtime& runtime) { *info = to_tensorinfo(runtime.info(Side::INPUT, index)); },
      info);
}

NNFW_STATUS nnfw_output_tensorinfo(nnfw_session* session, uint32_t index, nnfw_tensorinfo* info) {
  return call(
      session, [&](Runtime& runtime) { *info = to_tensorinfo(runtime.info(Side::OUTPUT, index)); },
      info);
}

NNFW_STATUS nnfw_query_info_u32(nnfw_session* /*session*/, NNFW_INFO_ID id, uint32_t* value) {
  if (value == nullptr) return NNFW_STATUS_UNEXPECTED_NULL;
  if (id != NNFW_INFO_ID_VERSION) return NNFW_STATUS_ERROR;
  *value = kVersionMajor << 24 | kVersionMinor << 8 | kVersionPatch;
  return NNFW_STATUS_NO_ERROR;
}

NNFW_STATUS nnfw_get_last_error_message(nnfw_session* session, char* buffer, size_t length) {
  if (session == nullptr || buffer == nullptr) return NNFW_STATUS_UNEXPECTED_NULL;
  const std::size_t needed = std::strlen(session->last_error.data()) + 1;
  if (length > 0) buffer[std::string_view(session->last_error.data()).copy(buffer, length - 1)] = 0;
  return length < needed ? NNFW_STATUS_ERROR : NNFW_STATUS_NO_ERROR;
}
