#include "ibdwt/gpu/source_text.h"

#include <fmt/core.h>

#include <sstream>
#include <vector>

#include "base/embedded.h"

namespace nightjar {
namespace {

std::string nameBefore(const std::string& line, std::size_t end) {
  const std::size_t start = line.find_last_of(" *", end - 1) + 1;
  return line.substr(start, end - start);
}

std::vector<std::string> declaredNames(const std::string& text) {
  std::vector<std::string> names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find("  //"));
    if (line.starts_with("DEVICE ")) names.push_back(nameBefore(line, line.find('(')));
    if (line.starts_with("TABLE ")) names.push_back(nameBefore(line, line.find('[')));
    if ((line.starts_with("typedef ") || line.starts_with("} ")) && line.ends_with(';'))
      names.push_back(nameBefore(line, line.size() - 1));
    for (std::size_t at = 0; line.starts_with("enum ") && (at = line.find(" = ", at + 1)) != std::string::npos;)
      names.push_back(nameBefore(line, at));
  }
  return names;
}

}  // namespace

std::string define(std::initializer_list<std::pair<const char*, u64>> constants) {
  std::string text;
  for (const auto& [name, value] : constants) text += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
  return text;
}

std::string include(std::initializer_list<const char*> files) {
  std::string text;
  for (const char* file : files) text += fmt::format("#line 1 \"{}\"\n{}\n", file, embeddedFile(file));
  return text + "#line 1 \"prelude\"\n";
}

std::string scopedToPart(const std::string& text, std::size_t part) {
  std::string before;
  std::string after;
  for (const std::string& name : declaredNames(text)) {
    before += fmt::format("#define {0} {0}_{1}\n", name, part);
    after += fmt::format("#undef {}\n", name);
  }
  return before + text + after;
}

std::string defineParts(std::size_t count) {
  std::string text = define({{"PARTS", count}}) + "#define EACH_PART(apply)";
  for (std::size_t i = 0; i < count; ++i) text += fmt::format(" apply({})", i);
  return text + "\n";
}

}  // namespace nightjar
