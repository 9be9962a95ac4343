// Edits the numbers of a TFLite file where they lie. Fields are positions in TFLite's schema.
#include <algorithm>
#include <cstring>
#include <vector>

#include "graph/import/tflite/table.hpp"
#include "tests/fuzz/mutation.hpp"

namespace weft::fuzz {
namespace {

using tflite::Table;
using Site = std::span<char>;
using Sites = std::vector<Site>;

// The file's numbers, by what they mean.
class Numbers {
 public:
  explicit Numbers(std::string& file) : file_(file) {
    const Table model = Table::root_of(file);
    for (const Table& code : model.tables(1)) {
      add_field(code, 0, 1, operators);
      add_field(code, 3, 1, operators);
    }
    for (const Table& buffer : model.tables(4)) {
      if (!buffer.bytes(0).empty()) buffers.push_back(writable(buffer.bytes(0)));
    }
    for (const Table& subgraph : model.tables(2)) {
      for (const Table& tensor : subgraph.tables(0)) add_tensor(tensor);
      for (const int ports : {1, 2}) add_list<std::int32_t>(subgraph, ports, indices);
      for (const Table& op : subgraph.tables(3)) add_operator(op);
    }
  }

  Sites extents, lengths, types, scales, options, indices, operators, buffers;

 private:
  Site writable(std::string_view bytes) const {
    return {file_.data() + (bytes.data() - file_.data()), bytes.size()};
  }

  void add_field(const Table& table, int field, std::size_t size, Sites& sites) const {
    const char* address = table.address_of(field);
    if (address == nullptr || address + size > file_.data() + file_.size()) return;
    sites.push_back(writable({address, size}));
  }

  template <class T>
  void add_list(const Table& table, int field, Sites& sites) {
    const std::string_view bytes = table.bytes<T>(field);
    if (bytes.empty()) return;
    lengths.push_back(writable({bytes.data() - 4, 4}));
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
      sites.push_back(writable(bytes.substr(at, sizeof(T))));
    }
  }

  void add_tensor(const Table& tensor) {
    for (const int shape : {0, 7}) add_list<std::int32_t>(tensor, shape, extents);
    add_field(tensor, 1, 1, types);
    add_field(tensor, 2, 4, indices);
    add_list<float>(tensor.table(4), 2, scales);
    add_list<std::int64_t>(tensor.table(4), 3, options);
    add_field(tensor.table(4), 6, 4, options);
  }

  // The size of an option is not known here; an aligned one may be four bytes.
  void add_operator(const Table& op) {
    for (const int operands : {1, 2}) add_list<std::int32_t>(op, operands, indices);
    if (!op.bytes(5).empty()) buffers.push_back(writable(op.bytes(5)));
    for (const Table& table : {op.table(4), op.table(12)}) {
      for (const int field : table.fields()) {
        add_field(table, field, (table.address_of(field) - file_.data()) % 4 == 0 ? 4 : 1, options);
      }
    }
  }

  std::string& file_;
};

void store(Site site, std::int64_t value) { std::memcpy(site.data(), &value, site.size()); }

// So that shapes, types and codes still agree with one another.
void change_all_like_one_of(const Sites& sites, std::int64_t value, Random& random) {
  const Site example = any_of(sites, random);
  const std::string old(example.begin(), example.end());
  for (const Site site : sites) {
    if (std::ranges::equal(site, old)) store(site, value);
  }
}

// Gives whether the file has numbers of the kind that was drawn.
bool change_one(const Numbers& numbers, Random& random) {
  const auto one_of = [&](const Sites& sites, const auto& change) {
    if (!sites.empty()) change(any_of(sites, random));
    return !sites.empty();
  };
  const auto all_like = [&](const Sites& sites, std::int64_t value) {
    if (!sites.empty()) change_all_like_one_of(sites, value, random);
    return !sites.empty();
  };
  const auto element = [&](Site site) { mutate_element(site, random); };
  const auto small = [&](Site site) { store(site, random.integer(site.size() == 4 ? -1 : 0, 6)); };
  switch (random.integer(0, 13)) {
    case 0: return one_of(numbers.extents, [&](Site site) { mutate_integer(site, random); });
    case 1:
    case 2: return all_like(numbers.extents, awkward_integer(4, random));
    case 3: return one_of(numbers.lengths, [&](Site site) { store(site, random.integer(0, 5)); });
    case 4: return all_like(numbers.types, random.integer(0, 18));
    case 5: return one_of(numbers.types, [&](Site site) { store(site, random.integer(0, 18)); });
    case 6: return one_of(numbers.scales, [&](Site site) { mutate_float(site.data(), random); });
    case 7: return one_of(numbers.indices, small);
    case 8: return all_like(numbers.operators, random.integer(0, 165));
    case 9:
    case 10: return one_of(numbers.options, element);
    default: return one_of(numbers.buffers, element);
  }
}

}  // namespace

void mutate_tflite(std::string& bytes, Random& random) {
  try {
    const Numbers numbers(bytes);
    for (int tries = 0; tries < 8; ++tries) {
      if (change_one(numbers, random)) return;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has no structure to keep.
  }
  mutate_bytes(bytes, random);
}

}  // namespace weft::fuzz
