// Edits an ONNX file as a tree of protobuf fields. Numbers are those of onnx.proto.
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <map>
#include <vector>

#include "graph/import/onnx/proto.hpp"
#include "graph/import/onnx/type_numbers.hpp"
#include "tests/fuzz/mutation.hpp"

namespace weft::fuzz {
namespace {

using Wire = protozero::pbf_wire_type;

enum Kind : std::uint8_t {
  LEAF,
  MODEL,
  GRAPH,
  NODE,
  ATTRIBUTE,
  TENSOR,
  PORT,
  TYPE,
  TENSOR_TYPE,
  SHAPE,
  DIMENSION,
  OPSET,
  ENTRY
};

// A field of a kind of message.
using Place = std::pair<Kind, unsigned>;
using Places = std::span<const Place>;

constexpr Place kExtents[] = {{TENSOR, 1}, {DIMENSION, 1}};
constexpr Place kTypes[] = {{TENSOR, 2}, {TENSOR_TYPE, 1}};
constexpr Place kRawData{TENSOR, 9};
constexpr Place kParameters[] = {{ATTRIBUTE, 2}, {ATTRIBUTE, 3}, {ATTRIBUTE, 7},
                                 {ATTRIBUTE, 8}, kRawData,       {OPSET, 2}};
// Nodes, their operands, types and attributes, and the axes of shapes.
constexpr Place kParts[] = {{GRAPH, 1},     {NODE, 1},      {NODE, 2},  {NODE, 4},  {NODE, 5},
                            {ATTRIBUTE, 4}, {ATTRIBUTE, 8}, {SHAPE, 1}, {TENSOR, 1}};

Kind kind_at(Place place) {
  static const std::map<Place, Kind> kMessages{
      {{MODEL, 7}, GRAPH},      {{MODEL, 8}, OPSET},       {{MODEL, 14}, ENTRY},
      {{GRAPH, 1}, NODE},       {{GRAPH, 5}, TENSOR},      {{GRAPH, 11}, PORT},
      {{GRAPH, 12}, PORT},      {{NODE, 5}, ATTRIBUTE},    {{NODE, 9}, ENTRY},
      {{ATTRIBUTE, 5}, TENSOR}, {{ATTRIBUTE, 6}, GRAPH},   {{TENSOR, 13}, ENTRY},
      {{TENSOR, 16}, ENTRY},    {{PORT, 2}, TYPE},         {{PORT, 4}, ENTRY},
      {{TYPE, 1}, TENSOR_TYPE}, {{TENSOR_TYPE, 2}, SHAPE}, {{SHAPE, 1}, DIMENSION}};
  return kMessages.contains(place) ? kMessages.at(place) : LEAF;
}

struct Field {
  Place place;
  Wire wire = Wire::length_delimited;
  std::int64_t number = 0;
  std::string bytes = {};
  std::vector<Field> fields = {};
};

std::vector<Field> parse(const std::string& bytes, Kind kind) {
  std::vector<Field> fields;
  for (protozero::pbf_reader reader(bytes); reader.next();) {
    Field field{{kind, reader.tag()}, reader.wire_type()};
    if (field.wire == Wire::varint) field.number = reader.get_int64();
    if (field.wire == Wire::fixed32) field.number = reader.get_fixed32();
    if (field.wire == Wire::fixed64) field.number = reader.get_sfixed64();
    if (field.wire == Wire::length_delimited) field.bytes = reader.get_string();
    if (const Kind inner = kind_at(field.place); inner != LEAF) {
      field.fields = parse(std::exchange(field.bytes, {}), inner);
    }
    fields.push_back(std::move(field));
  }
  return fields;
}

std::string serialized(const std::vector<Field>& fields) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for (const Field& field : fields) {
    const unsigned tag = field.place.second;
    if (field.wire == Wire::varint) writer.add_int64(tag, field.number);
    if (field.wire == Wire::fixed32) writer.add_fixed32(tag, field.number);
    if (field.wire == Wire::fixed64) writer.add_sfixed64(tag, field.number);
    if (field.wire == Wire::length_delimited) {
      writer.add_string(tag, field.bytes + serialized(field.fields));
    }
  }
  return bytes;
}

// Gives each small tensor as many bytes as its type and shape now take.
void refill(std::vector<Field>& fields) {
  constexpr double kMostBytes = 8192;
  double size = 1;
  for (Field& field : fields) {
    refill(field.fields);
    if (field.place == kExtents[0]) size *= static_cast<double>(field.number);
    if (field.place == kTypes[0])
      size *= static_cast<double>(size_of(onnx::data_type(field.number)));
  }
  const auto data = std::ranges::find(fields, kRawData, &Field::place);
  if (data == fields.end() || !(size >= 0 && size <= kMostBytes)) return;
  if (data->bytes.empty()) data->bytes.resize(1);
  while (static_cast<double>(data->bytes.size()) < size) data->bytes += data->bytes;
  data->bytes.resize(static_cast<std::size_t>(size));
}

class Mutation {
 public:
  Mutation(std::vector<Field>& model, Random& random) : random_(random) { collect(model); }

  void apply() {
    switch (random_.integer(0, 11)) {
      case 0: return change(any_at(kExtents));
      case 1:
      case 2: return change_all_like_one_of(kExtents, awkward_integer(4, random_));
      case 3: return change_all_like_one_of(kTypes, random_.integer(1, 16));
      case 4: return change(any_of(sites_, random_));
      case 5: return regrow(any_of(sites_, random_));
      case 6:
      case 7: return regrow(any_at(kParts));
      default: return change(any_at(kParameters));
    }
  }

 private:
  struct Site {
    std::vector<Field>* list;
    Field* field;

    bool is_at(Places places) const { return std::ranges::count(places, field->place) > 0; }
  };

  Site any_at(Places places) {
    std::vector<Site> found = sites_;
    std::erase_if(found, [&](const Site& site) { return !site.is_at(places); });
    return any_of(found.empty() ? sites_ : found, random_);
  }

  // Fields of the files seen so far, to graft onto others.
  static std::vector<Field>& grafts_for(Place place) {
    static std::map<Place, std::vector<Field>> grafts;
    return grafts[place];
  }

  void collect(std::vector<Field>& fields) {
    constexpr std::size_t kMostGrafts = 512;
    for (Field& field : fields) {
      sites_.push_back({&fields, &field});
      std::vector<Field>& grafts = grafts_for(field.place);
      if (field.place.first != MODEL && one_in(8, random_)) {
        (grafts.size() < kMostGrafts ? grafts.emplace_back() : any_of(grafts, random_)) = field;
      }
      collect(field.fields);
    }
  }

  void change(Site site) {
    Field& field = *site.field;
    if (field.wire == Wire::fixed32)
      return mutate_float(reinterpret_cast<char*>(&field.number), random_);
    if (field.wire != Wire::length_delimited) {
      field.number = awkward_integer(field.number, random_);
    } else if (field.place == kRawData) {
      mutate_element(field.bytes, random_);
    } else if (random_.coin()) {
      mutate_bytes(field.bytes, random_);
    } else {
      field.bytes = any_of(sites_, random_).field->bytes;
    }
  }

  // So that shapes and types still agree with one another.
  void change_all_like_one_of(Places places, std::int64_t number) {
    const std::int64_t old = any_at(places).field->number;
    for (const Site& site : sites_) {
      if (site.field->number == old && site.is_at(places)) site.field->number = number;
    }
  }

  // Removes or repeats the field, or grafts another in its place or after it.
  void regrow(Site site) {
    std::vector<Field>& list = *site.list;
    const Field& field = *site.field;
    std::vector<Field>& grafts = grafts_for(field.place);
    const Field added = grafts.empty() || one_in(3, random_) ? field : any_of(grafts, random_);
    auto next = list.begin() + (&field - list.data()) + 1;
    const std::int64_t choice = random_.integer(0, 2);
    if (choice <= 1) next = list.erase(next - 1);
    if (choice >= 1) list.insert(next, added);
  }

  Random& random_;
  std::vector<Site> sites_;
};

}  // namespace

void mutate_onnx(std::string& bytes, Random& random) {
  try {
    std::vector<Field> model = parse(bytes, MODEL);
    if (model.empty()) return mutate_bytes(bytes, random);
    Mutation(model, random).apply();
    if (!one_in(20, random)) refill(model);
    bytes = serialized(model);
  } catch (const std::exception&) {
    mutate_bytes(bytes, random);
  }
}

}  // namespace weft::fuzz
