#include "queue/additions.h"

#include "base/text.h"

namespace nightjar {

void Additions::poll(bool merging) {
  obstacles_.newRound();
  anyUnfinished_ = false;
  for (const FileSet& files : folder_.fileSetsAndPool()) {
    for (const fs::path& addition : files.additions) {
      obstacles_.attempt([&] {
        FileLock::heldByAnotherProgram(addition, log_);
        if (merging) merge(addition, files.work);
      });
    }
  }
}

// A file that is being copied or typed into place must not be taken half written.
void Additions::merge(const fs::path& addition, const fs::path& work) {
  if (!pathExists(addition)) return;
  const u64 size = sizeOrZero(addition);
  if (isOpenForWriting(addition).value_or(false) || (size != 0 && !isOlderThan(lastChange(addition), 0.5))) {
    anyUnfinished_ = true;
    return;
  }
  if (size == 0) return;
  WorkFile& file = folder_.workFile(work);
  file.read();
  if (!file.hasRoomFor(size)) {
    throw Error(Status::usage, "{} waits until its lines fit into {}, whose limit is {} bytes",
                folder_.nameOf(addition), folder_.nameOf(work), maxWorkFileBytes);
  }
  if (const auto problem = encodingProblem(readFileIfPresent(addition, maxWorkFileBytes).value_or(""))) {
    throw Error(Status::usage, "{} {}", folder_.nameOf(addition), *problem);
  }
  journal_.promiseMerge(addition, work);
  deliver_();
}

}  // namespace nightjar
