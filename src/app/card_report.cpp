#include "app/card_report.h"

#include "ibdwt/tune/probe.h"

namespace nightjar {

std::string cardReport(Card& card, const std::vector<std::string>& plans) {
  const Capabilities& device = card.device().capabilities();
  std::string report;
  const auto add = [&](std::string_view name, const std::string& text) {
    report += fmt::format("{:<9} {}\n", name, text);
  };
  add("nightjar", NIGHTJAR_VERSION);
  add("device", summaryOf(device));
  const std::string architecture = device.nvidiaArchitecture != 0 ? fmt::format("sm_{}, ", device.nvidiaArchitecture)
                                   : device.amdArchitecture != 0  ? fmt::format("gfx{:x}, ", device.amdArchitecture)
                                                                  : "";
  add("limits", fmt::format("{}{} compute units, waves of {}, groups of {} threads and {} KiB", architecture,
                            device.computeUnits, device.waveSize, device.maxGroupSize, device.localBytes / 1024));
  if (const auto& rates = card.experience().rates) add("rates", toText(*rates));
  for (const std::string& plan : plans) add("plan", plan);
  for (const std::string& failure : card.failures()) add("failed", failure);
  for (const std::string& obstacle : listObstacles()) add("unusable", obstacle);
  return report;
}

}  // namespace nightjar
