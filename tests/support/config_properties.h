// Any config.txt gives either usable options or a usage error that can be printed. Returns which.
#pragma once

#include <fstream>

#include "app/options.h"
#include "base/error.h"
#include "support/quick_folder.h"
#include "support/text_properties.h"

namespace nightjar {

inline Options optionsFromConfig(const fs::path& folder, std::string_view text) {
  std::ofstream(folder / "config.txt", std::ios::binary) << text;
  return readOptions({"-dir", folder.string()});
}

inline bool checkConfigProperties(std::string_view text) {
  const ScratchFolder folder = quickFolder();
  try {
    const Options options = optionsFromConfig(folder.path(), text);
    mustHold(!options.task || !checkTask(*options.task), "a job has passed its checks");
    mustHold(options.block == 0 || options.block >= 10, "a block is large enough");
    mustHold(isUtf8(options.user) && isUtf8(options.computer), "names can go into JSON");
    mustHold(options.dir == folder.path(), "-dir acts only on the command line");
    return true;
  } catch (const Error& error) {
    mustHold(error.status() == Status::usage && isUtf8(error.what()), "a bad file is a usage error");
    return false;
  }
}

}  // namespace nightjar
