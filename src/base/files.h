// Whole-file operations that survive a crash or a power cut. Bytes travel as std::string and std::string_view.
// Every failure is an Error with Status::disk that names the file and the cause. To stream, see File in system.h.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/paths.h"
#include "base/types.h"

namespace nightjar {

// A file larger than `maxBytes` is refused before anything is allocated.
std::string readFile(const fs::path& path, u64 maxBytes);
std::optional<std::string> readFileIfPresent(const fs::path& path, u64 maxBytes);

// No more than the first `maxBytes`, for readers to which a file that is too long is damaged and not unreadable.
std::optional<std::string> readStartIfPresent(const fs::path& path, u64 maxBytes);

// Writes `<path>.tmp`, syncs it and renames it, so `path` holds either its old bytes or all the parts.
void replaceFile(const fs::path& path, std::initializer_list<std::string_view> parts);
inline void replaceFile(const fs::path& path, std::string_view bytes) { replaceFile(path, {bytes}); }

// The same, for bytes that `produce` hands over a piece at a time.
using ByteSink = std::function<void(std::string_view)>;
void replaceFileFrom(const fs::path& path, const std::function<void(const ByteSink&)>& produce);

// Synced. After a failure the file is cut back to its old length.
void appendFile(const fs::path& path, std::string_view bytes);

// Atomic and synced; replaces `to`. Both names must be on one file system.
void renameFile(const fs::path& from, const fs::path& to);

// A file, or a folder with all it holds. A missing one is no error.
void removePath(const fs::path& path);

bool pathExists(const fs::path& path);
void createFolder(const fs::path& folder);                 // and its parents
std::vector<fs::path> listFolder(const fs::path& folder);  // sorted; empty if the folder is missing
u64 freeDiskBytes(const fs::path& folder);

// For start-up: both throw unless writing would work, and leave nothing behind.
void requireWritableFolder(const fs::path& folder);  // which must exist
void requireAppendable(const fs::path& path);

}  // namespace nightjar
