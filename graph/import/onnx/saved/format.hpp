// What Weft's saved files hold beyond standard ONNX; docs/saving.md describes it. Every release
// must open the files of all earlier ones, so nothing that is stored may change its meaning. To
// store anything new, raise `kVersion`.
#pragma once

#include <map>
#include <string>

#include <weft/hints.hpp>

namespace weft::onnx {

inline constexpr const char* kDomain = "ai.weft";
inline constexpr std::int64_t kVersion = 1;

// As `NodeProto::type` spells an operator of that domain.
inline std::string own_type(const std::string& name) { return kDomain + ("." + name); }

// The `metadata_props` of a model, a node, a port or an initializer.
using Notes = std::map<std::string, std::string>;

namespace note {
inline constexpr const char* kRigid = "weft.rigid";
inline constexpr const char* kName = "weft.name";
inline constexpr const char* kLayer = "weft.layer";
inline constexpr const char* kTarget = "weft.target";
inline constexpr const char* kOn = "weft.on";
inline constexpr const char* kPrecision = "weft.precision";
inline constexpr const char* kConvolution = "weft.convolution";
inline constexpr const char* kLabels = "weft.labels";
inline constexpr const char* kExactRatio = "weft.exact_ratio";
inline constexpr const char* kExamples = "weft.examples";
inline constexpr const char* kCount = "weft.count";
inline constexpr const char* kScales = "weft.scales";
inline constexpr const char* kZeroPoints = "weft.zero_points";
inline constexpr const char* kAxis = "weft.axis";
}  // namespace note

// Any bytes as printable ASCII, with %XX for the others and for "%"; and back.
std::string escaped(std::string_view text);
std::string unescaped(std::string_view text);

// Numbers with spaces between them.
std::string list_text(const Dims& numbers);
template <class Number>
std::vector<Number> parse_list(const std::string& text);

// None if it is not quantised.
Notes notes_of(const Quantization& quantization);
Quantization quantization_in(const Notes& notes);

}  // namespace weft::onnx
