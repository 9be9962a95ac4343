/* Weft's C API, with the names and numbers of the nnfw runtime.
 *
 * The order of calls: create a session, load a model, choose backends, prepare; then, as often as
 * needed, bind buffers and run; close. A session is for one thread at a time. No exception leaves a
 * call. */
#ifndef WEFT_NNFW_H
#define WEFT_NNFW_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/** A model and its buffers. */
typedef struct nnfw_session nnfw_session;

/** What every call returns. */
typedef enum {
  NNFW_STATUS_NO_ERROR = 0,                 /**< It succeeded. */
  NNFW_STATUS_ERROR = 1,                    /**< It failed; the last error's text says why. */
  NNFW_STATUS_UNEXPECTED_NULL = 2,          /**< An argument was null. */
  NNFW_STATUS_INVALID_STATE = 3,            /**< It came out of order. */
  NNFW_STATUS_OUT_OF_MEMORY = 4,            /**< Memory ran out. */
  NNFW_STATUS_INSUFFICIENT_OUTPUT_SIZE = 5, /**< An output's buffer is too small. */
  NNFW_STATUS_DEPRECATED_API = 6,           /**< Never returned. */
  NNFW_STATUS_UNSUPPORTED_DATA_TYPE = 7     /**< A tensor has a type that NNFW_TYPE lacks. */
} NNFW_STATUS;

/** A tensor's element type. */
typedef enum {
  NNFW_TYPE_TENSOR_FLOAT32 = 0,             /**< float */
  NNFW_TYPE_TENSOR_INT32 = 1,               /**< int32_t */
  NNFW_TYPE_TENSOR_QUANT8_ASYMM = 2,        /**< uint8_t, quantised */
  NNFW_TYPE_TENSOR_BOOL = 3,                /**< One byte, 0 or 1 */
  NNFW_TYPE_TENSOR_UINT8 = 4,               /**< uint8_t */
  NNFW_TYPE_TENSOR_INT64 = 5,               /**< int64_t */
  NNFW_TYPE_TENSOR_QUANT8_ASYMM_SIGNED = 6, /**< int8_t, quantised */
  NNFW_TYPE_TENSOR_QUANT16_SYMM_SIGNED = 7  /**< int16_t, quantised */
} NNFW_TYPE;

/** How a buffer holds a tensor of four axes. By default it has the model's own order. */
typedef enum {
  NNFW_LAYOUT_NONE = 0,          /**< The model's own order. */
  NNFW_LAYOUT_CHANNELS_LAST = 1, /**< NHWC, which is TFLite's. */
  NNFW_LAYOUT_CHANNELS_FIRST = 2 /**< NCHW, which is ONNX's. */
} NNFW_LAYOUT;

/** What nnfw_query_info_u32 can answer. */
typedef enum {
  NNFW_INFO_ID_VERSION = 0 /**< Weft's version, as 0xMMmmmmPP. */
} NNFW_INFO_ID;

/** The most axes that nnfw_tensorinfo holds. */
#define NNFW_MAX_RANK 6

/** A tensor's type and shape, in the model's axis order. */
typedef struct nnfw_tensorinfo {
  NNFW_TYPE dtype;             /**< Its element type. */
  int32_t rank;                /**< How many of `dims` count. */
  int32_t dims[NNFW_MAX_RANK]; /**< Its extents, outermost first. */
} nnfw_tensorinfo;

/** Makes a session. */
NNFW_STATUS nnfw_create_session(nnfw_session** session);
/** Waits for any run, and frees the session. */
NNFW_STATUS nnfw_close_session(nnfw_session* session);

/** Changes a limit, before loading. `key` is "max_nodes", "max_nesting" or "max_memory", which is in
 * bytes; `value` is a decimal number. */
NNFW_STATUS nnfw_set_config(nnfw_session* session, const char* key, const char* value);

/** Loads a .tflite or .onnx file, or an nnpackage folder that holds one. Once per session. */
NNFW_STATUS nnfw_load_model_from_file(nnfw_session* session, const char* path);
/** Accepts a working folder; Weft writes nothing there. */
NNFW_STATUS nnfw_set_workspace(nnfw_session* session, const char* directory);

/** Before preparing, sets the backend of all operators: "cpu" or "acl_neon" for the CPU, "acl_cl"
 * for OpenCL. The name is checked by nnfw_prepare. An operator that it cannot run falls back. */
NNFW_STATUS nnfw_set_default_backend(nnfw_session* session, const char* backend);
/** Before preparing, lists backends, as "acl_cl;cpu". The first that this machine has is the
 * default, unless nnfw_set_default_backend names one. */
NNFW_STATUS nnfw_set_available_backends(nnfw_session* session, const char* backends);
/** Before preparing, sets the backend of one operator type, such as "CONV_2D". This wins. */
NNFW_STATUS nnfw_set_op_backend(nnfw_session* session, const char* op, const char* backend);

/** Between loading and preparing, says how an input's buffer is laid out. */
NNFW_STATUS nnfw_set_input_layout(nnfw_session* session, uint32_t index, NNFW_LAYOUT layout);
/** Between loading and preparing, says how an output's buffer is laid out. */
NNFW_STATUS nnfw_set_output_layout(nnfw_session* session, uint32_t index, NNFW_LAYOUT layout);
/** Gives an input another shape, before or after preparing. `dtype` is ignored. */
NNFW_STATUS nnfw_set_input_tensorinfo(nnfw_session* session, uint32_t index,
                                      const nnfw_tensorinfo* info);
/** The same, by value. */
NNFW_STATUS nnfw_apply_tensorinfo(nnfw_session* session, uint32_t index, nnfw_tensorinfo info);

/** Compiles the model. Once per session. */
NNFW_STATUS nnfw_prepare(nnfw_session* session);

/** Binds a buffer of `length` bytes to an input, until it is bound again. It may be oversized. A null
 * buffer of no length leaves out an input that no output depends on. */
NNFW_STATUS nnfw_set_input(nnfw_session* session, uint32_t index, NNFW_TYPE type,
                           const void* buffer, size_t length);
/** The same for an output. A null buffer of no length leaves the output unwritten. */
NNFW_STATUS nnfw_set_output(nnfw_session* session, uint32_t index, NNFW_TYPE type, void* buffer,
                            size_t length);

/** Runs the model and waits. */
NNFW_STATUS nnfw_run(nnfw_session* session);
/** Starts a run; nnfw_await must follow before any other call. */
NNFW_STATUS nnfw_run_async(nnfw_session* session);
/** Waits for that run, and gives its status. */
NNFW_STATUS nnfw_await(nnfw_session* session);

/** The number of inputs, once loaded. */
NNFW_STATUS nnfw_input_size(nnfw_session* session, uint32_t* number);
/** The number of outputs, once loaded. */
NNFW_STATUS nnfw_output_size(nnfw_session* session, uint32_t* number);
/** An input's type and present shape, once loaded. */
NNFW_STATUS nnfw_input_tensorinfo(nnfw_session* session, uint32_t index, nnfw_tensorinfo* info);
/** An output's type and shape, once loaded; after a run, that run's shape. */
NNFW_STATUS nnfw_output_tensorinfo(nnfw_session* session, uint32_t index, nnfw_tensorinfo* info);

/** Answers a question about the runtime; `session` may be null. */
NNFW_STATUS nnfw_query_info_u32(nnfw_session* session, NNFW_INFO_ID id, uint32_t* value);
/** Copies the text of the session's last error into `buffer`. If it does not fit, it is cut short and
 * the status is an error. */
NNFW_STATUS nnfw_get_last_error_message(nnfw_session* session, char* buffer, size_t length);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
