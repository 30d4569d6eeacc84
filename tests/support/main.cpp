// Runs the tests, or the role for which a test started this program again.
#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>

#include "base/system/system.h"
#include "support/child.h"

int main(int argc, char** argv) {
  using nightjar::Role;
  if (!nightjar::onWindows) nightjar::startProgram(argc, argv);  // for what it tells the drivers
  if (argc < 3 || argv[1] != Role::flag) {
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
  }
  int status = 99;
  try {
    status = Role::bodies().at(argv[2])({argv + 3, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  std::fflush(nullptr);
  std::_Exit(status);
}
