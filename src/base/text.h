// Small helpers for the text files that people edit.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace nightjar {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

// Drops white space from both ends, along with its invisible kin: the BOM and the no-break space.
std::string_view trim(std::string_view text);

// ASCII letters only.
std::string lowerCase(std::string_view text);
std::string upperCase(std::string_view text);

// Each line keeps its ending (LF, CRLF or CR), so together they are the whole text.
std::vector<std::string_view> splitLines(std::string_view text);

// The trimmed pieces between any of the `separators`; one more than there are separators.
std::vector<std::string_view> splitFields(std::string_view text, std::string_view separators = ",");

// Valid UTF-8 without a zero byte.
bool isUtf8(std::string_view text);

// Why the text is not UTF-8, in words that can follow a file's name.
std::optional<std::string> encodingProblem(std::string_view text);

// The start of a user's text, in quotes and safe to print.
std::string excerpt(std::string_view text);

// The whole text as one decimal number that fits T.
template <class T>
std::optional<T> parseNumber(std::string_view text) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

// A whole number as people abbreviate it: 1000000, 1e6, 1M, 1000k or 0.001G.
std::optional<u64> parseCount(std::string_view text);

}  // namespace nightjar
