#include "graph/import/onnx/saved/format.hpp"

#include <charconv>

#include "compute/join.hpp"
#include "compute/message.hpp"

namespace weft::onnx {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '%';
    result += is_plain ? std::string(1, letter) : message("%{:02X}", letter & 0xff);
  }
  return result;
}

std::string unescaped(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
      require(end - digits.data() == 2, "the name \"{}\" has a % without two digits", text);
      at += 2;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

std::string list_text(const Dims& numbers) {
  std::vector<std::string> words;
  for (const std::int64_t number : numbers) words.push_back(std::to_string(number));
  return join(words, " ");
}

template <class Number>
std::vector<Number> parse_list(const std::string& text) {
  std::vector<Number> numbers;
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    const auto [next, error] = std::from_chars(at, end, numbers.emplace_back());
    require(error == std::errc() && (next == end || *next == ' '),
            "a note is \"{}\"; expected numbers", text);
    at = next == end ? end : next + 1;
  }
  return numbers;
}
template std::vector<std::int64_t> parse_list(const std::string&);

Notes notes_of(const Quantization& quantization) {
  if (!quantization) return {};
  std::vector<std::string> scales;
  std::vector<std::string> zero_points;
  for (std::size_t channel = 0; channel < quantization.channels(); ++channel) {
    scales.push_back(message("{}", quantization.scale(channel)));
    zero_points.push_back(std::to_string(quantization.zero_point(channel)));
  }
  return {{note::kScales, join(scales, " ")},
          {note::kZeroPoints, join(zero_points, " ")},
          {note::kAxis, std::to_string(quantization.axis())}};
}

Quantization quantization_in(const Notes& notes) {
  if (!notes.contains(note::kScales)) return {};
  Notes given = notes;
  const std::vector<int> axis = parse_list<int>(given[note::kAxis]);
  return {parse_list<float>(given[note::kScales]),
          parse_list<std::int32_t>(given[note::kZeroPoints]), axis.empty() ? 0 : axis.front()};
}

}  // namespace weft::onnx
