#include "input_errors.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <csignal>

namespace forkwise {
namespace {

Completion shell(const std::string &script, double timeout_s = 60) {
    return run_process({{"sh", "-c", script}, {}, timeout_s});
}

TEST(Process, KeepsOutputAndReplyApart) {
    const Completion child = shell("echo out; echo err >&2; echo reply >&3; exit 7");
    EXPECT_EQ(child.output, "out\nerr\n");
    EXPECT_EQ(child.reply, "reply\n");
    EXPECT_EQ(child.ending(), "exited with status 7");
}

TEST(Process, TellsHowAChildEnded) {
    EXPECT_EQ(shell("kill -KILL $$").ending(), "killed by signal 9 (Killed)");
    EXPECT_EQ(shell("sleep 100", 0.05).end, Completion::End::timed_out);
    EXPECT_EQ(shell("exec yes").end, Completion::End::flooded);
    EXPECT_EQ(run_process({{"/no/such/program"}}).ending(),
              "could not be started: No such file or directory");
}

TEST(Process, DoesNotWaitForAGrandchildThatHoldsThePipes) {
    EXPECT_TRUE(shell("sleep 1000 & exit 0").succeeded());
}

TEST(Process, KillsWhatLeftItsSession) {
    const Completion child = shell("(setsid sh -c 'echo $$; exec sleep 1000 >&-' &) | cat");
    EXPECT_EQ(kill(std::stoi(child.output), 0), -1);
}

TEST(Process, GetsItsOwnEnvironment) {
    const Environment changes = {{"PATH", "/bin"}, {"HOME", std::nullopt}};
    EXPECT_EQ(run_process({{"sh", "-c", "echo $PATH ${HOME-unset}"}, {}, 60, changes}).output,
              "/bin unset\n");
}

TEST(Process, KeepsTheEndOfEndlessOutput) {
    const Completion child = shell("head -c 20000000 /dev/zero; echo last");
    EXPECT_LT(child.output.size(), 9'000'000U);
    EXPECT_EQ(child.output.substr(child.output.size() - 5), "last\n");
}

TEST(Text, AShellReadsBackEveryWord) {
    const Strings words = {"plain", "", "a b", "it's", "`id`", "$HOME", "<|>", "\"", "*", "~"};
    EXPECT_EQ(shell("printf '%s\\n' " + shell_command(words)).output, join(words, "\n") + "\n");
    EXPECT_EQ(split_words(shell_command(words)), words);
    EXPECT_THAT(split_words(R"( a\ b  "c\"\d"e '\' )"),
                testing::ElementsAre("a b", R"(c"\de)", "\\"));
    EXPECT_REFUSED(split_words("it's"), "a quote is not closed");
}

TEST(Text, ChoosesInAnyCaseAndSuggestsTheNearest) {
    const Strings names = {"steal", "serial-recursive"};
    EXPECT_EQ(choose("scheduler", " Serial_Recursive ", names), 1U);
    EXPECT_EQ(
        refusal_of([&] { choose("scheduler", "stael", names); }),
        "unknown scheduler 'stael' (did you mean 'steal'?); choose from steal, serial-recursive");
    EXPECT_REFUSED(choose("scheduler", "a\nb", names), "'a\\x0ab'; choose");
}

TEST(Text, ADigestIsTheStartOfTheSha256) {
    EXPECT_EQ(digest("abc"), "ba7816bf8f01cfea");
}

TEST(Files, RefusesAFilePastTheLimit) {
    EXPECT_REFUSED(read_file("/dev/zero", 1), "larger than the limit of 1 MB");
}

} // namespace
} // namespace forkwise
