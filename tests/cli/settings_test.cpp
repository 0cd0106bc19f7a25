#include <gmock/gmock.h>

#include <regex>

#include "tests/cli/cli.h"

namespace diecast {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Every `serve` here is refused before it listens, and its message shows which value had won.
struct Configuring : Cli {
  static Arguments with_file(const std::string& text, Arguments arguments = {"serve"}) {
    fs::create_directory("etc");
    std::ofstream("etc/team.toml", std::ios::binary) << text;
    arguments.insert(arguments.end(), {"--config", "etc/team.toml"});
    return arguments;
  }

  /// What bash offers for the last of `words`, one a line.
  static std::string completions(const std::string& words) {
    std::ofstream("try") << succeeds({"generate", "bash"}) << "COMP_WORDS=(diecast " << words << R"()
      COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
      _diecast diecast "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
      echo "${COMPREPLY[*]}")";
    EXPECT_EQ(std::system("bash try >offers"), 0);
    return contents_of("offers");
  }
};

TEST_F(Configuring, TheCommandLineOverridesTheEnvironmentWhichOverridesTheFile) {
  const std::string file = "\nencoder = 'filed'";
  EXPECT_TRUE(refuses(with_file(file), "not \"filed\" (encoder is set in etc/team.toml, line 2)"));
  EXPECT_TRUE(refuses(with_file(file), "\"set\" (encoder is set in DIECAST_ENCODER)", {"DIECAST_ENCODER=set\n"}));
  EXPECT_TRUE(refuses(with_file(file), "not \"filed\"", {"DIECAST_ENCODER="}));
  EXPECT_TRUE(refuses(with_file(file, {"--encoder", "typed"}), "not \"typed\"\n", {"DIECAST_ENCODER=set"}));
  EXPECT_TRUE(refuses({}, "not \"filed\"", {"DIECAST_CONFIG=etc/team.toml"}));
}

TEST_F(Configuring, AFlagThatTheFileSetsCanBeTurnedOff) {
  const std::string file = "tls = true\nplain-http = true\nkey = 'key.pem'";
  EXPECT_TRUE(refuses(with_file(file), "--plain-http rules out --tls"));
  EXPECT_TRUE(refuses(with_file(file, {"--tls=false"}), "--key needs --cert"));
  EXPECT_TRUE(refuses(with_file(file), "--key needs --cert", {"DIECAST_PLAIN_HTTP=Off"}));
  EXPECT_TRUE(refuses({"--tls=maybe"}, "--tls takes true or false"));
}

TEST_F(Configuring, ALibraryThatMustHaveAGpuDoesNotStartWithoutOne) {
  EXPECT_TRUE(refuses(with_file("places = '.'\ndevice = 'gpu'\nlisten = '127.0.0.1:0'"), "cannot draw with Vulkan"));
}

TEST_F(Configuring, AListIsReplacedWholeAndItsPathsStartAtTheFile) {
  const std::string file = "places = ['../chip.gds', 'filed']";
  EXPECT_TRUE(refuses(with_file(file), "etc/filed: there is no such file or folder (places is set in etc/team.toml"));
  EXPECT_TRUE(refuses(with_file(file), ": set: there is no such", {"DIECAST_PLACES=chip.gds:set:"}));
  EXPECT_TRUE(refuses(with_file(file), ": a:b: there is no such", {R"(DIECAST_PLACES=["chip.gds", "a:b"])"}));
  EXPECT_TRUE(refuses(with_file(file, {"chip.gds", "typed"}), ": typed: there is no such"));
}

TEST_F(Configuring, CommandsThatNeedTheDataFolderFindItAndOthersIgnoreTheSettings) {
  succeeds(with_file("data = 'state'", {"link", "--list"}));
  EXPECT_TRUE(fs::is_directory("etc/state"));
  EXPECT_TRUE(refuses(with_file("data = '~/kept'", {"report", "chip.gds"}), "(data is set in etc/team.toml, line 1)"));
  EXPECT_TRUE(fs::is_directory("kept"));
  EXPECT_EQ(diecast({"info", "chip.gds"}, "stdout", {"DIECAST_TOP=absent", "DIECAST_CONFIG=absent"}).status, 0);
  EXPECT_FALSE(fs::exists(".local"));
}

TEST_F(Configuring, SlipsInTheFileAreRefusedWithTheirLine) {
  for (const auto& [line, cause] : std::map<std::string, std::string>{
           {"max-veiwers = 3", "there is no setting \"max-veiwers\"; did you mean max-viewers?"},
           {"colour = 3", "there is no setting \"colour\"; diecast generate config"},
           {"[server]", "there is no setting \"server\"; all stand at the top"},
           {"max-viewers = '3'", "max-viewers takes a number, without quotes"},
           {"max-viewers = -1", "max-viewers takes a whole number"},
           {"max-viewers = 2.5", "max-viewers takes a whole number"},
           {"drain = inf", "drain takes a number"},
           {"lan = 'true'", "lan takes true or false"},
           {"listen = 8642", "listen takes one text in quotes"},
           {"markers = ['a', 1]", "markers takes texts in quotes"},
           {"data = ''", "data: the DIR is empty"},
           {"listen = localhost:80", "this is not TOML"},
           {"plain_http = true", "plain-http is also set in etc/team.toml, line 1"}}) {
    EXPECT_TRUE(
        refuses(with_file("plain-http = true\n" + line, {"link", "--list"}), "etc/team.toml, line 2: " + cause));
  }
  EXPECT_TRUE(refuses(with_file("max-viewers = 0"), "at least 1 (max-viewers is set in etc/team.toml, line 1)"));
  EXPECT_TRUE(refuses({"--config", "absent.toml"}, "absent.toml: No such file"));
  EXPECT_TRUE(refuses({"--config", "/dev/zero"}, "at most 1 MiB"));
  EXPECT_TRUE(refuses({}, "DIECAST_THREADS takes a whole number", {"DIECAST_THREADS=many"}));
}

TEST_F(Configuring, AFileMayBeSavedOnWindowsAndSpelledWithUnderscoresOrCapitals) {
  EXPECT_TRUE(refuses(with_file("\xef\xbb\xbf# Ours\r\n\r\nMax_Viewers = 0\r\n"), "at least 1 (max-viewers is set"));
}

TEST_F(Configuring, OthersVariablesAreIgnoredButASlipIsPointedOut) {
  const CommandOutcome outcome = diecast({"link", "--list"}, "stdout",
                                         {"DIECAST_PORT=tcp://127.0.0.1:80", "DIECAST_SERVICE_HOST=127.0.0.1",
                                          "DIECAST_DATABASE_PORT=5432", "DIECAST_CORPUS=x", "DIECAST_PUBLICURL=x"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("DIECAST_PUBLICURL sets nothing; did you mean DIECAST_PUBLIC_URL?"));
  EXPECT_EQ(outcome.err.find("sets nothing"), outcome.err.rfind("sets nothing"));
}

TEST_F(Configuring, EveryOptionOfServeIsInTheExampleFileAndTheManualAndCanBeSet) {
  const std::string help = succeeds({"serve", "--help"});
  const std::string example = std::regex_replace(succeeds({"generate", "config"}), std::regex("\n#(\\w)"), "\n$1");
  const std::string manual = std::regex_replace(succeeds({"generate", "man"}), std::regex("\\\\-"), "-");
  const std::regex option("\n  --(?!config)([a-z-]+)");
  int count = 0;
  for (std::sregex_iterator found(help.begin(), help.end(), option); found != std::sregex_iterator(); ++found) {
    EXPECT_THAT(example, HasSubstr("\n" + found->str(1) + " = "));
    EXPECT_THAT(manual, HasSubstr("--" + found->str(1) + " "));
    ++count;
  }
  EXPECT_GT(count, 20);
  EXPECT_TRUE(refuses(with_file(example + "\nzzz = 1"), "there is no setting \"zzz\""));  // Keys are read in order.
}

TEST_F(Configuring, BashCompletesCommandsOptionsChoicesAndFiles) {
  EXPECT_EQ(completions("ren"), "render\n");
  EXPECT_EQ(completions("chi"), "chip.gds\n");
  EXPECT_EQ(completions("chip.gds --public"), "--public-url\n");
  EXPECT_EQ(completions("bench s"), "stream\n");
  EXPECT_EQ(completions("bench stream chip.gds --gesture z"), "zoom\n");
  EXPECT_EQ(completions("render --threads c"), "\n");
  EXPECT_EQ(completions("render --lyp c"), "chip.gds\n");
  EXPECT_THAT(completions("info --"), Not(HasSubstr("--listen")));
}

}  // namespace
}  // namespace diecast
