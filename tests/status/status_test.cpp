#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/scratch_folder.h"
#include "status/effort.h"
#include "status/status_board.h"
#include "status/status_views.h"

namespace nightjar {
namespace {

using testing::HasSubstr;
using testing::Not;

class StatusTest : public testing::Test {
 protected:
  // A card at 1 ms an iteration near an exponent of a million.
  static CardStatus card(u32 device) {
    return {.device = device, .name = "card", .squaring = {1e-3 / squaringCost(1'000'003)}};
  }

  ScratchFolder folder;
  FolderSettings files{folder.path()};
};

TEST_F(StatusTest, EachLineEndsOnTheCardThatIsFreeFirst) {
  replaceFile(folder / "worktodo.txt", "PRP=1000033\n# note\nPRP=1000003\nTest=1000037\nPRP=1000039\n");
  StatusRecord record{.cards = {card(0), card(1)}};
  record.cards[1].jobs = {{"PRP=N/A,1,2,1000003,-1", "", 750'003, 1'000'003, 1e-3, true}};
  const nlohmann::json json = nlohmann::json::parse(statusJson(reportOn(files, record, true)));
  EXPECT_EQ(json["lines"][0]["device"], 1);
  EXPECT_NEAR(json["lines"][0]["done"], 0.75, 1e-5);
  std::vector<double> ends;
  for (const nlohmann::json& line : json["lines"]) ends.push_back(line["seconds-left"]);
  EXPECT_EQ(ends, (std::vector<double>{250, 1000, 1250, 2000}));
  EXPECT_EQ(json["seconds-left"], 2000);
}

TEST_F(StatusTest, AStoppedFolderShowsItsCheckpointsAndInventsNoSpeed) {
  replaceFile(folder / "worktodo.txt", "PRP=1000003\n");
  createFolder(folder / "1000003");
  replaceFile(folder / "1000003/1000003-000500000.prp", "");
  replaceFile(folder / "results.txt",
              "not JSON\n{\"exponent\":\"11\",\"worktype\":\"TF\",\"status\":\"F\",\"factors\":[23,\"89\"]}\n");
  EXPECT_THAT(statusText(reportOn(files)), AllOf(HasSubstr("is not running"), HasSubstr("PRP=1000003 "),
                                                 HasSubstr("50.00%  unknown"), HasSubstr("factor   23 89")));
  EXPECT_FALSE(pathExists(storeOf(folder.path())));

  createFolder(storeOf(folder.path()));
  saveStatusRecord(storeOf(folder.path()), {.cards = {card(0)}});
  EXPECT_THAT(statusText(reportOn(files)), HasSubstr("8m 20s after a start"));
  replaceFile(storeOf(folder.path()) / "status.json", "{\"cards\":7");
  EXPECT_FALSE(reportOn(files).secondsLeft);
}

TEST_F(StatusTest, EcmLinesGoByThePaceOfTheRunningOne) {
  replaceFile(folder / "worktodo.txt", "ECM2=1,2,4073,-1,50000,0,100\nECM2=1,2,4073,-1,50000,0,300\n");
  CardStatus busy{.name = "card", .jobs = {{"ECM2=N/A,1,2,4073,-1,50000,0,100", "4073 ECM 20/100", 250, 1000, 0.4}}};
  createFolder(storeOf(folder.path()));
  StatusBoard board({.files = files});
  board.update({busy});
  board.close({busy});
  const StatusReport report = reportOn(files, loadStatusRecord(storeOf(folder.path())), true);
  const nlohmann::json json = nlohmann::json::parse(statusJson(report));
  EXPECT_EQ(json["lines"][0]["done"], 0.25);
  EXPECT_EQ(json["lines"][0]["seconds-left"], 300);
  EXPECT_EQ(json["seconds-left"], 1500);
  EXPECT_THAT(statusText(report), HasSubstr("ECM 20/100"));
}

TEST_F(StatusTest, AUsersTextStaysText) {
  const std::string markup = "<script>alert(1)</script>\x1b[2J";
  replaceFile(folder / "results.txt", nlohmann::json{{"worktype", markup}}.dump());
  StatusRecord record{.user = markup, .computer = markup, .cards = {card(0)}};
  record.cards[0].name = record.cards[0].failure = markup;
  record.cards[0].history = {{1000, 50}, {1010, 60}};
  const StatusReport report = reportOn(files, record, true);
  EXPECT_THAT(statusPage(report), AllOf(Not(HasSubstr("<script")), HasSubstr("&#60;script&#62;"), HasSubstr("<path ")));
  EXPECT_THAT(statusText(report), Not(HasSubstr("\x1b")));
  EXPECT_EQ(nlohmann::json::parse(statusJson(report))["user"], markup);
}

// By GIMPS's rule, level b is worth 0.016968 * 2^(b - 48) * 1680 / p: here 38.26 and 76.52.
TEST(Effort, ARangeOfFactorsIsWorthItsLevels) {
  EXPECT_NEAR(gigahertzDaysOf({.exponent = 100'000'007, .bitLow = 74, .bitHigh = 76}), 114.8, 0.1);
}

}  // namespace
}  // namespace nightjar
