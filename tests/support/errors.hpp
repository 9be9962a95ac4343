#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string>

#include <weft/error.hpp>

namespace weft::test {

// Succeeds if `action` throws an `Error` whose text holds each of `phrases`.
inline testing::AssertionResult fails_with(const std::function<void()>& action,
                                           std::initializer_list<std::string> phrases) {
  try {
    action();
  } catch (const Error& error) {
    for (const std::string& phrase : phrases) {
      if (std::string(error.what()).find(phrase) == std::string::npos) {
        return testing::AssertionFailure() << '"' << error.what() << "\" lacks \"" << phrase << '"';
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace weft::test
