#pragma once

#include <clocale>
#include <locale>
#include <sstream>

#include "tests/support/scratch_folder.hpp"

namespace weft::test {

// Makes a locale that writes 1.234,5 the global one, for C and for C++.
class CommaLocale {
 public:
  CommaLocale() {
    const std::string source = folder_.write(
        "source",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    // It complains of the missing categories.
    const std::string command = "localedef -c -i " + source + " " + folder_ / "comma 2>/dev/null";
    std::ignore = std::system(command.c_str());  // NOLINT(bugprone-command-processor): our paths.
    setenv("LOCPATH", (folder_ / "").c_str(), 1);
    std::locale::global({std::locale::classic(), new Punctuation});
    std::setlocale(LC_NUMERIC, "comma");
  }
  CommaLocale(const CommaLocale&) = delete;
  CommaLocale& operator=(const CommaLocale&) = delete;
  ~CommaLocale() {
    std::locale::global(std::locale::classic());
    unsetenv("LOCPATH");
  }

  static bool is_in_force() {
    return std::to_string(0.5) == "0,500000" && (std::ostringstream() << 1234.5).str() == "1.234,5";
  }

 private:
  struct Punctuation : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };

  ScratchFolder folder_;
};

}  // namespace weft::test
