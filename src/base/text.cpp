#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>

namespace nightjar {
namespace {

std::size_t utf8PrefixLength(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* begin = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  return static_cast<std::size_t>(decoder.length(state, begin, begin + text.size(), text.size()));
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::array<std::string_view, 8> blanks = {" ", "\t", "\r", "\n", "\f", "\v", "\xC2\xA0", byteOrderMark};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string lowerCase(std::string_view text) {
  std::string changed(text);
  std::use_facet<std::ctype<char>>(std::locale::classic()).tolower(changed.data(), changed.data() + changed.size());
  return changed;
}

std::string upperCase(std::string_view text) {
  std::string changed(text);
  std::use_facet<std::ctype<char>>(std::locale::classic()).toupper(changed.data(), changed.data() + changed.size());
  return changed;
}

std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view::iterator end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    const auto body = static_cast<std::size_t>(end - text.begin());
    lines.push_back(text.substr(0, body + (text.substr(body).starts_with("\r\n") ? 2 : 1)));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::vector<std::string_view> splitFields(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of(separators);
    fields.push_back(trim(text.substr(0, end)));
  }
  return fields;
}

bool isUtf8(std::string_view text) { return utf8PrefixLength(text) == text.size(); }

std::optional<std::string> encodingProblem(std::string_view text) {
  const std::size_t good = utf8PrefixLength(text);
  if (good == text.size()) return std::nullopt;
  const char* cause = text.find('\0') != std::string_view::npos
                          ? "it has zero bytes, like the UTF-16 that PowerShell writes"
                          : "it seems to be in a Windows code page or Latin-1";
  return fmt::format("is not UTF-8 at line {}: {}; save it as UTF-8", splitLines(text.substr(0, good + 1)).size(),
                     cause);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string shown(text.substr(0, utf8PrefixLength(text.substr(0, longest))));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  return fmt::format("'{}{}'", shown, shown.size() < text.size() ? "..." : "");
}

std::optional<u64> parseCount(std::string_view text) {
  if (const std::optional<u64> plain = parseNumber<u64>(text)) return plain;
  std::string scientific = lowerCase(text);
  if (const std::size_t unit = text.empty() ? std::string::npos : std::string_view("kmgt").find(scientific.back());
      unit != std::string::npos) {
    scientific.replace(text.size() - 1, 1, fmt::format("e{}", 3 * unit + 3));
  }
  // Without a unit or a power, 1.000 may mean a thousand. A double is exact for whole numbers below 2^53.
  const std::optional<double> value = parseNumber<double>(scientific);
  if (!value || scientific.find('e') == std::string::npos || text.starts_with('-')) return std::nullopt;
  return *value < 0x1p53 && *value == std::floor(*value) ? std::optional(static_cast<u64>(*value)) : std::nullopt;
}

}  // namespace nightjar
