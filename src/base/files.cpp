#include "base/files.h"

#include <algorithm>

#include "base/error.h"
#include "base/system/system.h"

namespace nightjar {
namespace {

void checkCode(const std::error_code& code, std::string_view action, const fs::path& path) {
  if (code) throw Error(Status::disk, "cannot {} {}: {}", action, path, code.message());
}

std::string readStart(const File& file, u64 size) {
  std::string bytes(size, '\0');
  bytes.resize(file.readAt(0, bytes));
  return bytes;
}

std::string readWhole(const File& file, const fs::path& path, u64 maxBytes) {
  const u64 size = file.size();
  if (size > maxBytes) {
    throw Error(Status::disk, "cannot read {}: it has {} bytes, and the limit is {}", path, size, maxBytes);
  }
  return readStart(file, size);
}

}  // namespace

std::string readFile(const fs::path& path, u64 maxBytes) {
  return readWhole(File(path, File::Mode::read), path, maxBytes);
}

std::optional<std::string> readFileIfPresent(const fs::path& path, u64 maxBytes) {
  const std::optional<File> file = File::openIfPresent(path);
  if (!file) return std::nullopt;
  return readWhole(*file, path, maxBytes);
}

std::optional<std::string> readStartIfPresent(const fs::path& path, u64 maxBytes) {
  const std::optional<File> file = File::openIfPresent(path);
  if (!file) return std::nullopt;
  return readStart(*file, std::min(file->size(), maxBytes));
}

void replaceFile(const fs::path& path, std::initializer_list<std::string_view> parts) {
  replaceFileFrom(path, [&](const ByteSink& put) { std::ranges::for_each(parts, put); });
}

void replaceFileFrom(const fs::path& path, const std::function<void(const ByteSink&)>& produce) {
  const fs::path temporary = withSuffix(path, ".tmp");
  File file(temporary, File::Mode::overwrite);
  try {
    produce([&](std::string_view part) { file.write(part); });
    file.sync();
    file.close();
    renameFile(temporary, path);
  } catch (const Error&) {
    std::error_code ignored;  // the first failure is the one to report
    fs::remove(temporary, ignored);
    throw;
  }
}

void appendFile(const fs::path& path, std::string_view bytes) {
  File file(path, File::Mode::append);
  const u64 oldSize = file.size();
  try {
    file.write(bytes);
    file.sync();
  } catch (const Error&) {
    if (file.size() > oldSize) file.truncate(oldSize);
    throw;
  }
  file.close();
  if (oldSize == 0) syncFolder(path.parent_path());
}

void renameFile(const fs::path& from, const fs::path& to) {
  renameReplacing(from, to);
  syncFolder(to.parent_path());
  if (from.parent_path() != to.parent_path()) syncFolder(from.parent_path());
}

void removePath(const fs::path& path) {
  if (removeTree(path)) syncFolder(path.parent_path());
}

bool pathExists(const fs::path& path) {
  std::error_code code;
  const bool found = fs::exists(path, code);
  checkCode(code, "examine", path);
  return found;
}

void createFolder(const fs::path& folder) {
  std::error_code code;
  const bool created = fs::create_directories(folder, code);
  checkCode(code, "create the folder", folder);
  if (created) syncFolder(folder.parent_path());
}

std::vector<fs::path> listFolder(const fs::path& folder) {
  std::vector<fs::path> paths;
  if (!pathExists(folder)) return paths;
  std::error_code code;
  for (fs::directory_iterator entry(folder, code); !code && entry != fs::directory_iterator(); entry.increment(code)) {
    paths.push_back(entry->path());
  }
  checkCode(code, "list", folder);
  std::sort(paths.begin(), paths.end());
  return paths;
}

u64 freeDiskBytes(const fs::path& folder) {
  std::error_code code;
  const fs::space_info space = fs::space(folder, code);
  checkCode(code, "find the free space in", folder);
  return space.available;
}

void requireWritableFolder(const fs::path& folder) {
  if (!pathExists(folder / ".")) throw Error(Status::disk, "there is no folder {}", folder);
  const fs::path probe = folder / ".write-test";
  File(probe, File::Mode::overwrite).close();
  std::error_code ignored;  // another instance may be testing the same folder
  fs::remove(probe, ignored);
}

void requireAppendable(const fs::path& path) {
  if (!pathExists(path)) return requireWritableFolder(path.parent_path());
  try {
    File(path, File::Mode::append).close();
  } catch (const Error& error) {
    if (!error.fileIsHeld()) throw;
  }
}

}  // namespace nightjar
