#include "app/options.h"

#include <gtest/gtest.h>

#include <iterator>
#include <sstream>

#include "app/cards.h"
#include "base/scratch_folder.h"
#include "gimps/work_line.h"
#include "support/config_properties.h"
#include "support/expect_error.h"

namespace nightjar {
namespace {

class OptionsTest : public testing::Test {
 protected:
  Options read(const std::string& commandLine) const {
    std::istringstream stream(commandLine);
    std::vector<std::string> words = {"-dir", folder.path().string()};
    words.insert(words.end(), std::istream_iterator<std::string>(stream), {});
    return readOptions(words);
  }

  void expectRefusal(const std::string& commandLine, const std::string& part) const {
    expectError(Status::usage, part, [&] { read(commandLine); });
  }

  ScratchFolder folder;
};

TEST_F(OptionsTest, NumbersAndTimesAreReadAsPeopleWriteThem) {
  const Options options = read("-B1 1e6 -B2 2.5G -iters 100k -stopAfter 1h30m");
  EXPECT_EQ(options.b1, 1'000'000U);
  EXPECT_EQ(options.b2, 2'500'000'000U);
  EXPECT_EQ(options.iterations, 100'000U);
  EXPECT_EQ(options.stopAfter.value_or(StopAfter{}).seconds, 5400);
  EXPECT_FALSE(options.mayTellRunningInstance);
  EXPECT_TRUE(read("-stopAfter job").mayTellRunningInstance);
  replaceFile(folder / "config.txt", "-stopAfter job -workers 3");
  EXPECT_FALSE(read("").mayTellRunningInstance);
  EXPECT_EQ(read("").workers, 3U);
  EXPECT_FALSE(read("-workers auto").workers);
}

TEST_F(OptionsTest, CardsAreNamedByPositionAddressOrId) {
  const std::vector<Capabilities> devices = {
      {.gpu = true, .pciAddress = "0000:0c:00.0", .uniqueId = "GPU-12ab34cd-0000-1111-2222-333344445555"},
      {.gpu = true, .pciAddress = "0001:0c:00.0", .uniqueId = "9f1e2d3c4b5a6978"},
      {.gpu = false}};
  const std::vector<std::pair<std::string, std::vector<u32>>> cases = {
      {"", {0}},
      {"-device all", {0, 1}},
      {"-device 2,0,2", {2, 0}},
      {"-device 1 -pci 0C:00.0", {0}},
      {"-pci 00000001:0c:00.0,0000:0c:00.0", {1, 0}},
      {"-uid 9F1E2D3C4B5A6978,12ab34cd000011112222333344445555", {1, 0}}};
  for (const auto& [flags, chosen] : cases) EXPECT_EQ(chooseDevices(read(flags).devices, devices), chosen) << flags;
  EXPECT_EQ(chooseDevices({.all = true}, {{}, {}}), (std::vector{0U, 1U}));
  expectError(Status::noDevice, "PCI address '0d:00.0'", [&] { chooseDevices(read("-pci 0d:00.0").devices, devices); });
}

TEST_F(OptionsTest, OneDashOrTwoInAnyCaseAndTheLastWins) {
  const Options options =
      read("-d 3 --device=2 -MAXALLOC 3.5G --prp 86243 -iters 1 -block 10 -fft -1 -D 210 -user 007");
  EXPECT_EQ(options.devices.indices, std::vector{2U});
  EXPECT_EQ(options.maxAllocBytes, u64{3584} << 20);
  EXPECT_EQ(options.task, (Task{.exponent = 86243}));
  EXPECT_EQ(options.iterations, 1U);
  EXPECT_EQ(options.block, 10U);
  EXPECT_EQ(options.fft, "-1");
  EXPECT_EQ(options.stage2D, 210U);
  EXPECT_EQ(options.user, "007");
  EXPECT_EQ(read("-maxalloc 3000").maxAllocBytes, u64{3000} << 20);
  EXPECT_EQ(read("-log 010").logEvery, 10U);
  EXPECT_TRUE(options.notices.empty());
}

TEST_F(OptionsTest, CommandsAndTheirValues) {
  EXPECT_EQ(read("-B2 5000000000 -pm1 1277 -B1 2").task,
            (Task{.kind = Task::Kind::pfactor, .exponent = 1277, .b1 = 2, .b2 = 5000000000}));
  EXPECT_EQ(read("-tf 100043 1 26").task,
            (Task{.kind = Task::Kind::factor, .exponent = 100043, .bitLow = 1, .bitHigh = 26}));
  EXPECT_EQ(read("-hunt 100043 -tfDone 40").task, (Task{.exponent = 100043, .tfBits = 40}));
  EXPECT_EQ(read("-bench 127 521,607 -json").exponents, (std::vector<u32>{127, 521, 607}));
  EXPECT_TRUE(read("-bench -json").json);
  EXPECT_TRUE(read("-test-pm1").files.empty());
  EXPECT_EQ(read("-verify a.proof b.proof").files, (std::vector{folder / "a.proof", folder / "b.proof"}));
  EXPECT_EQ(read("-proof 0").proofPower, 0U);
  EXPECT_EQ(read("-backend CUDA").backend, Backend::cuda);
  EXPECT_EQ(read("-engine ntt").engine, Options::Engine::ntt);
  EXPECT_EQ(read("-stage2 poly").stage2, Options::Stage2::poly);
  EXPECT_EQ(read("-tfStop never").tfStop, TfStop::never);
}

TEST_F(OptionsTest, EcmTakesItsBoundsCurvesAndSigma) {
  const auto line = [&](const std::string& flags) { return formatWorkLine(read(flags).task.value_or(Task{})); };
  EXPECT_EQ(line("-ecm 1277"), "ECM2=N/A,1,2,1277,-1,50000,0,100");
  EXPECT_EQ(line("-ecm 1277 -B1 1M -rB2 50 -curves 5k"), "ECM2=N/A,1,2,1277,-1,1000000,50000000,5000");
  EXPECT_EQ(line("-sigma 0:77 -B2 0 -ecm 1277"), "ECM2=N/A,1,2,1277,-1,50000,50000,1,77");
  expectRefusal("-ecm 1277 -sigma 3:77", "-sigma");
  expectRefusal("-ecm 1277 -B2 1e14", "ECM's B2");
  EXPECT_EQ(read("-curves 5").notices.size(), 1U);
}

TEST_F(OptionsTest, MistakesAreNamed) {
  expectRefusal("-Devise 1", "there is no flag '-Devise'");
  expectRefusal("-x", "there is no flag '-x'");
  expectRefusal("-user -wait", "-user: it must be followed by NAME");
  expectRefusal("-user John Doe", "'Doe' belongs to no flag");
  expectRefusal("-wait no", "takes no value");
  expectRefusal("-prp 77936867", "not prime");
  expectRefusal("-prp 4294967423", "from 3 to 4294967295");
  expectRefusal("-device -1", "'-1' is not a whole number");
  expectRefusal("-B1 1.5", "'1.5' is not a whole number");
  expectRefusal("-D 211", "-D 211 is not an even number");
  expectRefusal("-stopAfter 11", "a time such as 11h");
  expectRefusal("-device ,", "names nothing");
  expectRefusal("-block 9", "from 10");
  expectRefusal("-iters 0", "from 1");
  expectRefusal("-maxAlloc 3,5G", "not a size");
  expectRefusal("-engine fast", "auto|fp64|ntt");
  expectRefusal("-prp 127 -ll 127", "only one");
  expectRefusal("-prp 127 -prp 521", "only one");
  expectRefusal("-tf 100043 30 20", "must be below");
  expectRefusal("-pool nowhere", "no folder nowhere in " + folder.path().string());
}

TEST_F(OptionsTest, APeersTuningGetsANoticeButItsChoiceOfDeviceIsNeverIgnored) {
  for (const char* flag : {"-use A=1,B",
                           "-yield",
                           "-carry long",
                           "-dump d",
                           "-time",
                           "-maxBufs 9",
                           "-safeMath",
                           "-nospin",
                           "-binary f",
                           "-unsafeMath",
                           "-ztune",
                           "-carryTune",
                           "-roe",
                           "-od -2",
                           "-cache",
                           "-info 4M",
                           "-autoverify 9",
                           "-ctune IN_WG=64,128",
                           "-flush 400",
                           "-mprimeDir d",
                           "-prp 8191 -tune",
                           "-tune -prp 8191",
                           "-tune noconfig,minexp=5",
                           "-use A -use B"}) {
    EXPECT_EQ(read(flag).notices.size(), 1U) << flag;
  }
  EXPECT_EQ(read("-prp 8191 -tune").task.value_or(Task{}).exponent, 8191U);
  expectRefusal("-from 1000", "not supported");
  EXPECT_FALSE(read("-noclean -cleanup").keepFiles);
}

TEST_F(OptionsTest, PoolThenFolderThenCommandLine) {
  createFolder(folder / "pool");
  replaceFile(folder / "pool/config.txt", "-user pool -cpu pool -device 1 -ll 127");
  replaceFile(folder / "config.txt", "-pool pool -cpu folder -device 2 -dir elsewhere");
  const Options options = read("-device 3 -prp 521");
  EXPECT_EQ(options.user, "pool");
  EXPECT_EQ(options.computer, "folder");
  EXPECT_EQ(options.devices.indices, std::vector{3U});
  EXPECT_EQ(options.task, (Task{.exponent = 521}));
  EXPECT_EQ(options.dir, folder.path());
  EXPECT_EQ(options.notices.size(), 1U);
}

TEST_F(OptionsTest, AConfigFileAsPeopleSaveIt) {
  replaceFile(
      folder / "config.txt",
      "\uFEFF# mine\r\n\r\n  -USER\tO'Zo\u00EB\"#1  # me\r\n; old\r\n! 4M A=1\r\n-cpu \"C:\\my box\"\r\n-device 1");
  const Options options = read("");
  EXPECT_EQ(options.user, "O'Zo\u00EB\"#1");
  EXPECT_EQ(options.computer, "C:\\my box");
  EXPECT_EQ(options.devices.indices, std::vector{1U});
}

TEST_F(OptionsTest, QuotesAreReadAsAShellWouldAndNeverReachAName) {
  for (const char* text : {"-user 'zoe b' -cpu 'x'", R"(--user="zoe b" -cpu="x")", "-user='zoe b' -cpu x # 'a"}) {
    const Options options = optionsFromConfig(folder.path(), text);
    EXPECT_EQ(options.user, "zoe b") << text;
    EXPECT_EQ(options.computer, "x") << text;
  }
  EXPECT_EQ(optionsFromConfig(folder.path(), R"(-cpu "zoe's")").computer, "zoe's");
}

TEST_F(OptionsTest, ABadConfigFileIsExplainedAndDoesNotHideTheHelp) {
  const auto expectConfigRefusal = [&](std::string_view text, const std::string& part) {
    replaceFile(folder / "config.txt", text);
    expectRefusal("", part);
  };
  expectConfigRefusal("-user a\n-devcie 1\n", "config.txt line 2: there is no flag '-devcie'");
  expectConfigRefusal("-user \"a b\n", "closing quote");
  expectConfigRefusal({"\xFF\xFE-\0d\0", 6}, "UTF-16");
  EXPECT_EQ(read("-h -prp 127").command, Options::Command::help);
  EXPECT_EQ(read("/?").command, Options::Command::help);
}

TEST_F(OptionsTest, AValueMayStartWithASlash) { EXPECT_EQ(read("-results /done.txt").results, "/done.txt"); }

TEST(Config, PropertiesHoldForMutatedFiles) {
  const std::vector<std::string> samples = {"-user \"a b\" -cpu c\n",
                                            "-maxAlloc 3.5G -block 400\r\n",
                                            "# c\n",
                                            "-pm1 1277 -B1 100\n",
                                            "--use=A,B -yield -dir x\n",
                                            "-tf 1009 3 9\n",
                                            "-bench 127,521 -json\n",
                                            "! 4M A=1\n"};
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 1000; ++round) {
    const std::string text = mutatedSample(samples, random);
    ASSERT_NO_THROW(accepted += checkConfigProperties(text) ? 1 : 0) << text;
  }
  EXPECT_GT(accepted, 200);
  EXPECT_LT(accepted, 900);
}

}  // namespace
}  // namespace nightjar
