// Paths as text. That text is UTF-8 on both systems, in fs::path's constructor and in string() too. A path's c_str()
// and native() are wide on Windows, so they belong in base/system alone.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace nightjar {

namespace fs = std::filesystem;

// For a path that is stored in a file, which the other system may read: the separator is always a slash.
inline std::string storedText(const fs::path& path) { return path.generic_string(); }

// withSuffix("a/b.txt", ".tmp") is a/b.txt.tmp.
inline fs::path withSuffix(fs::path path, std::string_view suffix) { return path += suffix; }

}  // namespace nightjar

// A path in a message is written as the system's users would type it, without quotes.
template <>
struct fmt::formatter<std::filesystem::path> : formatter<std::string> {
  auto format(std::filesystem::path path, format_context& context) const {
    return formatter<std::string>::format(path.make_preferred().string(), context);
  }
};
