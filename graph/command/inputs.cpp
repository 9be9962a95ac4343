#include "graph/command/inputs.hpp"

#include <algorithm>
#include <charconv>
#include <random>

#include <weft/npy.hpp>

#include "compute/elements.hpp"
#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/command/image_input.hpp"

namespace weft::command {
namespace {

std::vector<Dimension> parse_shape(const std::string& text) {
  std::vector<Dimension> shape;
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    std::int64_t extent = 0;
    const auto [next, error] = std::from_chars(at, end, extent);
    require(error == std::errc() && (next == end || *next == 'x'),
            "the shape is \"{}\"; expected one like 1x3x224x224", text);
    shape.emplace_back(extent);
    at = next == end ? end : next + 1;
  }
  return shape;
}

template <class Entries>
auto find_entry(Entries& entries, const std::string& name) {
  return std::ranges::find(entries, name, [](const auto& entry) { return entry.first; });
}

// The input as the file declares it, but with the shape that the options give it, if any.
Port with_given_shape(Port port, const ImportOptions& import) {
  const auto given = find_entry(import.shapes, port.name);
  if (given == import.shapes.end()) return port;
  Shape shape;
  for (const Dimension& axis : given->second) shape.push_back(axis.size);
  return {port.name,
          {port.info.type, shape, port.info.quantization},
          std::vector<std::string>(shape.rank())};
}

// Open dimensions take their sizes from the file given for that input, and so does a batch of 1
// if nothing else differs.
std::vector<Dimension> shape_following(const Port& port, const Shape& given) {
  Shape shape = port.info.shape;
  const int rank = shape.rank();
  for (int axis = 0; axis < rank; ++axis) {
    if (!port.dimensions[axis].empty()) shape[axis] = given[axis];
  }
  if (rank > 1 && shape[0] == 1 && shape.slice(1, rank) == given.slice(1, rank))
    shape[0] = given[0];
  return {shape.begin(), shape.end()};
}

void add_file(const std::string& text, const ImportedModel& model, const ImageOptions& images,
              ImportOptions& import) {
  const auto [port, path] = port_and_path(text, model.inputs());
  require(find_entry(import.examples, port.name) == import.examples.end(),
          "input \"{}\" is given twice", port.name);
  const Tensor values = read_file(path, port, model, images, import);
  import.examples.emplace_back(port.name, values);
  const bool has_shape = find_entry(import.shapes, port.name) != import.shapes.end();
  if (!has_shape && values.info.rank() == port.info.rank()) {
    import.shapes.emplace_back(port.name, shape_following(port, values.info.shape));
  }
}

// Floats between -1 and 1 and any 8-bit code; other integers are 0 or 1, which suits an index or a
// mask.
Tensor seeded_tensor(const TensorInfo& info) {
  std::mt19937 random(1);
  Tensor tensor(info);
  const std::size_t size = size_of(info.type);
  for (std::size_t at = 0; at < info.bytes(); at += size) {
    std::byte* element = static_cast<std::byte*>(tensor.data) + at;
    if (is_float(info.type)) {
      store_number(element, info.type, static_cast<double>(random()) * 0x1p-31 - 1);
    } else {
      *element =
          static_cast<std::byte>(random() % (size == 1 && info.type != DataType::BOOL ? 256 : 2));
    }
  }
  return tensor;
}

}  // namespace

std::pair<const Port&, std::string> port_and_path(const std::string& text,
                                                  const std::vector<Port>& ports,
                                                  std::string_view option) {
  std::vector<std::string> names;
  for (const Port& port : ports) {
    if (text.starts_with(port.name + "=")) return {port, text.substr(port.name.size() + 1)};
    names.push_back(port.name);
  }
  const std::size_t at = text.find('=');
  if (at == std::string::npos && ports.size() == 1) return {ports.front(), text};
  require(at != std::string::npos, "{} is \"{}\"; expected NAME={} for one of: {}", option, text,
          option == "--input" ? "FILE" : "DIR", join(names, ", "));
  fail("the model has no input \"{}\"; it has: {}", text.substr(0, at), join(names, ", "));
}

Tensor read_file(const std::string& path, const Port& port, const ImportedModel& model,
                 const ImageOptions& images, const ImportOptions& import) {
  if (!is_image_path(path)) return load_npy(path);
  return image_input(path, with_given_shape(port, import), model.is_channels_last(), images);
}

void check_image_options(const ImageOptions& options, bool has_images) {
  require(options == ImageOptions{} || has_images,
          "--fit, --normalize, --mean, --std and --bgr are for images, and no input is one");
}

ImportOptions given_shapes(const Options& options) {
  ImportOptions import;
  for (const std::string& text : options.shapes) {
    const auto [name, shape] = split(text, "--shape", "NAME=1x3x224x224");
    import.shapes.emplace_back(name, parse_shape(shape));
  }
  return import;
}

ImportOptions read_inputs(const Options& options, const ImportedModel& model, bool all) {
  ImportOptions import = given_shapes(options);
  for (const std::string& text : options.inputs) add_file(text, model, options.image, import);
  const auto is_image = [&](const std::string& text) {
    return is_image_path(port_and_path(text, model.inputs()).second);
  };
  check_image_options(options.image, std::ranges::any_of(options.inputs, is_image));
  for (const Port& port : model.inputs()) {
    require(!all || find_entry(import.examples, port.name) != import.examples.end(),
            "input \"{}\" is not given; expected --input {}=FILE with {}", port.name, port.name,
            port.info);
  }
  return import;
}

Tensor values_of(const Port& input, const ImportOptions& import) {
  const auto given = find_entry(import.examples, input.name);
  if (given != import.examples.end()) return given->second;
  return seeded_tensor(with_given_shape(input, import).info);
}

}  // namespace weft::command
