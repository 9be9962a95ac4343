#pragma once

#include <flatbuffers/flatbuffers.h>

#include <string_view>
#include <vector>

#include "compute/budget.hpp"
#include "compute/message.hpp"

namespace weft::tflite {

// Many tables may point to one list or name, so copies can far outgrow the file.
inline void spend_on_copy(std::size_t bytes) { spend_work(4 * static_cast<double>(bytes)); }

// A FlatBuffers table whose fields are verified as they are read. A field is its position in the
// table's declaration in TFLite's schema. An absent table has only defaults.
class Table {
 public:
  Table() = default;

  static Table root_of(std::string_view file) {
    require(file.size() < FLATBUFFERS_MAX_BUFFER_SIZE,
            "it has 2 GiB or more, which is not supported");
    const Table whole(file, nullptr);
    whole.check(whole.verifier().VerifyOffset(0) != 0);
    return {file, flatbuffers::GetRoot<flatbuffers::Table>(file.data())};
  }

  explicit operator bool() const { return table_ != nullptr; }

  // The fields that are written out; writers leave out those that have their defaults.
  std::vector<int> fields() const {
    std::vector<int> present;
    if (table_ == nullptr) return present;
    const int end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(table_->GetVTable());
    for (int field = 0; slot(field) < end; ++field) {
      if (table_->CheckField(slot(field))) present.push_back(field);
    }
    return present;
  }

  // Null if the field is left out. Unverified.
  const char* address_of(int field) const {
    return table_ ? reinterpret_cast<const char*>(table_->GetAddressOf(slot(field))) : nullptr;
  }

  template <class T>
  T scalar(int field, T otherwise = {}) const {
    if (table_ == nullptr) return otherwise;
    check(table_->VerifyField<T>(verifier(), slot(field), sizeof(T)));
    return table_->GetField<T>(slot(field), otherwise);
  }

  // The elements of a vector, or the bytes of a string.
  template <class T>
  std::vector<T> list(int field) const {
    const std::string_view raw = bytes<T>(field);
    spend_on_copy(raw.size());
    std::vector<T> values(raw.size() / sizeof(T));
    raw.copy(reinterpret_cast<char*>(values.data()), raw.size());
    return values;
  }
  template <class T = std::uint8_t>
  std::string_view bytes(int field) const {
    const auto* vector = pointer<flatbuffers::Vector<T>>(field);
    if (vector == nullptr) return {};
    check(verifier().VerifyVector(vector));
    return {reinterpret_cast<const char*>(vector->Data()), vector->size() * sizeof(T)};
  }

  Table table(int field) const { return {file_, pointer<flatbuffers::Table>(field)}; }
  std::vector<Table> tables(int field) const {
    const std::string_view offsets = bytes<flatbuffers::uoffset_t>(field);
    spend_on_copy(offsets.size() / sizeof(flatbuffers::uoffset_t) * sizeof(Table));
    std::vector<Table> found;
    for (std::size_t at = 0; at < offsets.size(); at += sizeof(flatbuffers::uoffset_t)) {
      check(verifier().VerifyOffset(offsets.data() + at - file_.data()) != 0);
      found.push_back({file_, flatbuffers::GetRoot<flatbuffers::Table>(offsets.data() + at)});
    }
    return found;
  }

 private:
  Table(std::string_view file, const flatbuffers::Table* table) : file_(file), table_(table) {
    flatbuffers::Verifier checker = verifier();
    check(table == nullptr || table->VerifyTableStart(checker));
  }

  static flatbuffers::voffset_t slot(int field) { return flatbuffers::FieldIndexToOffset(field); }
  static void check(bool intact) { require(intact, "the TFLite file is cut off or damaged"); }
  flatbuffers::Verifier verifier() const {
    return flatbuffers::Verifier(reinterpret_cast<const std::uint8_t*>(file_.data()), file_.size());
  }
  template <class T>
  const T* pointer(int field) const {
    if (table_ == nullptr) return nullptr;
    check(table_->VerifyOffset(verifier(), slot(field)));
    return table_->GetPointer<const T*>(slot(field));
  }

  std::string_view file_;
  const flatbuffers::Table* table_ = nullptr;
};

template <class T>
const T& entry(const std::vector<T>& list, std::int64_t index, std::string_view what) {
  require(index >= 0 && index < std::ssize(list), "there is no {} {}", what, index);
  return list[index];
}

}  // namespace weft::tflite
