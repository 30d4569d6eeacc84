#include "queue/leftovers.h"

#include <map>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "gimps/work_line.h"

namespace nightjar {
namespace {

void removeEmptyFolders(const fs::path& file, u32 exponent, const fs::path& usersFolder) {
  const auto isOwn = [&](const fs::path& folder) {
    return folder.filename() == std::to_string(exponent) || folder.filename() == fmt::format("ll-{}", exponent);
  };
  const auto removeIfEmpty = [&](const fs::path& folder) {
    std::error_code code;
    if (fs::is_directory(fs::symlink_status(folder, code)) && !fs::equivalent(folder, usersFolder, code)) {
      fs::remove(folder, code);
    }
  };
  const fs::path parent = file.parent_path();
  if (isOwn(file) || (!isOwn(parent) && !isOwn(parent.parent_path()))) return;
  removeIfEmpty(parent);
  if (!isOwn(parent)) removeIfEmpty(parent.parent_path());
}

// A note lists the files, one a line. It is named after what decides the result, so not after the AID.
fs::path noteOf(const WorkFolder& folder, Task task) {
  task.aid.clear();
  task.doubleCheck = false;
  task.tfBits = task.testsSaved = std::nullopt;
  task.b1 = task.b2 = std::nullopt;
  task.pm1Done.reset();
  if (task.kind == Task::Kind::ecm) task = {.kind = task.kind, .exponent = task.exponent};  // its lines share files
  return folder.store() / "reported" / toHex(Hash::md5().add(formatWorkLine(task)).digest());
}

fs::path unusedSubfolder(const fs::path& folder) {
  for (int n = 1;; ++n) {
    if (fs::path name = folder / fmt::format("reported-{}", n); !pathExists(name)) return name;
  }
}

}  // namespace

void removeLeftovers(const WorkFolder& folder, const std::vector<fs::path>& files, u32 exponent, Log& log) {
  for (const fs::path& file : files) {
    if (file.empty() || file == ".") continue;
    try {
      removePath(folder.home() / file);
    } catch (const Error& error) {
      log.write(error.what());
    }
    removeEmptyFolders(folder.home() / file, exponent, folder.temporary());
  }
}

void noteAsReported(const WorkFolder& folder, const Task& task, const std::vector<fs::path>& files) {
  std::string text;
  for (const fs::path& file : files) text += storedText(file) + '\n';
  const fs::path note = noteOf(folder, task);
  createFolder(note.parent_path());
  replaceFile(note, text);
}

void moveReportedAside(const WorkFolder& folder, const Task& task, Log& log) {
  const fs::path note = noteOf(folder, task);
  const std::optional<std::string> text = readFileIfPresent(note, 64 * mebibyte);
  if (!text) return;
  std::map<fs::path, fs::path> subfolders;
  for (const std::string_view line : splitFields(*text, "\n")) {
    const fs::path file = folder.home() / line;
    if (line.empty() || !pathExists(file)) continue;
    fs::path& subfolder = subfolders[file.parent_path()];
    if (subfolder.empty()) {
      subfolder = unusedSubfolder(file.parent_path());
      createFolder(subfolder);
      log("M{} was reported before, so it runs again; its old files go to {}", task.exponent, folder.nameOf(subfolder));
    }
    renameFile(file, subfolder / file.filename());
  }
  removePath(note);
}

}  // namespace nightjar
