// The words of a status report, which the text and the page share. Any of them may come from the user.
#pragma once

#include "status/status_report.h"

namespace nightjar {

struct StatusTable {
  std::string title;
  std::vector<std::vector<std::string>> rows;  // the first has the headings
  std::string note;
};

std::string statusHeadline(const StatusReport& report);
std::vector<StatusTable> statusTables(const StatusReport& report);

std::string clockTime(double time);  // to the minute

}  // namespace nightjar
