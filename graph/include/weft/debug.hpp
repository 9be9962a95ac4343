#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// One tensor as a run saw it. It is valid only during the call.
struct DebugRecord {
  int layer_guid;               ///< The position of its node or input in the order of adding.
  std::string_view layer_name;  ///< The name of that node or input.
  int output_slot;              ///< Which output of the node it is.
  TensorView tensor;            ///< Its values, in host memory, with any strides.
};

/// Receives records on the thread of the run. If it throws, the run stops with that exception.
using DebugSink = std::function<void(const DebugRecord&)>;

/// Writes each record as one line of JSON with the keys layerGuid, layerName, outputSlot, shape,
/// min, max and data. Floats round-trip; NaN and the infinities are the strings "NaN", "Infinity"
/// and "-Infinity"; quantised tensors show their codes. `stream` must outlive the sink.
DebugSink json_lines(std::ostream& stream);

/// Writes each record to `directory`/GUID_NAME_SLOT.npy, with `_` for all in the name but letters,
/// digits, `.` and `-`. The directory is created; a later run replaces the files.
DebugSink npy_files(std::string directory);

/// What a debug node calls its input.
struct DebugLabel {
  std::string layer_name = {};   ///< By default, the name of the node that made it.
  std::optional<int> slot = {};  ///< By default, which output of that node it is.
};

/// Passes `x`, of any type and layout, through on any target, and reports it to `sink` in every
/// run.
/// @throws Error if `sink` is empty, or `x` belongs to no graph.
Value debug(const Value& x, DebugSink sink, const DebugLabel& label = {});

}  // namespace weft
#pragma GCC visibility pop
