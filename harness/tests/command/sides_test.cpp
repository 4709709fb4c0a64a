// Which code each side of `compare` runs. The workload reports its VERSION, so no time matters.
#include "command_fixture.hpp"

namespace forkwise {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Sides : public CommandTest {
protected:
    Sides() {
        make_folder(scratch.path() / "project");
        write_file(scratch.path() / "project/w.c", R"(#include "version.h"
#include <forkwise/workload.h>
#include <stdio.h>
static fw_status run(fw_trial *trial) {
    if (!trial) puts(__FILE__);
    fw_trial_count(trial, "version", VERSION);
    return FW_OK;
}
FW_WORKLOAD(.name = "w", .size = {.usual = 1}, .run = run)
)");
        in_project("git init -q . && mkdir include");
    }

    std::string in_project(const std::string &script, int status = 0) const {
        return output_of(R"(set -e; cd project
            git() { command git -c user.name=test -c user.email=test@example.org \
                                -c protocol.file.allow=always "$@"; }
            save() { git add -A; git commit -qm "$1"; git tag "$1"; }
            define() { echo "#define VERSION $1" >"${2-include}/version.h"; }
            library() { echo "int version(void) { return $1; }" >"${2-lib.c}"; }
            from_library() { printf 'int version(void);\n#define VERSION version()\n' >include/version.h; }
            )" + script,
                         status);
    }

    /// With so few rounds, it ends as too noisy.
    std::string compare(const std::string &words, int status = 4, const std::string &before = "") {
        return in_project(
            "rm -rf ../out; " + before +
                " forkwise compare --threads 1 --sample-ms 1 --rounds 1 --budget 0.01 "
                "--out ../out " +
                words,
            status);
    }

    /// Of the base and of the head.
    std::vector<double> versions(const std::string &words) {
        compare(words);
        const std::vector<Cell> cells = cells_in("out");
        return {cells.at(0).counter("version").at(0), cells.at(1).counter("version").at(0)};
    }

    forkwise::Run stored() const { return load_run(scratch.path() / "out"); }

    const std::string usual = "v1 --workload w.c --cflags -Iinclude";
};

TEST_F(Sides, EachTakesItsOwnHeaderHoweverThePathIsWritten) {
    in_project("ln -s project ../link; define 1; echo 'include export-ignore' >.gitattributes; "
               "save v1; define 2; save v2; define 3");
    for (const char *flags : {"-I$PWD/include", "-isystem $PWD/include", "-I../link/include"})
        EXPECT_THAT(versions("v1 v2 --workload w.c --cflags \"" + std::string(flags) + '"'),
                    ElementsAre(1, 2))
            << flags;
    EXPECT_FALSE(stored().sides_are_same());
}

TEST_F(Sides, ShareAFolderOutsideTheRepository) {
    in_project("save v1; mkdir ../shared; define 5 ../shared");
    EXPECT_THAT(versions("v1 --workload w.c --cflags '-g -I../shared'"), ElementsAre(5, 5));
}

TEST_F(Sides, AreKnownToBeTheSameCode) {
    in_project("define 1; save v1; echo '// a remark' >>w.c");
    compare(usual);
    EXPECT_TRUE(stored().sides_are_same());
}

TEST_F(Sides, RefuseAHeaderThatOnlyTheWorkingTreeCanGive) {
    in_project("define 1; save v1; define 2");
    EXPECT_THAT(compare("v1 --workload w.c", 2, "CPATH=$PWD/include"),
                HasSubstr("would use include/version.h from the working tree"));
}

TEST_F(Sides, RefuseAPrebuiltLibraryUnlessEachBuildsItsOwn) {
    const std::string build = "cc -fPIC -c lib.c && ar rc libv.a lib.o";
    in_project("echo '*.[oa]' >.gitignore; from_library; library 1; save v1; library 2; " + build);
    for (const char *libs : {"libv.a", "$PWD/libv.a", "-L. -lv"})
        EXPECT_THAT(compare(usual + " --libs \"" + libs + '"', 2),
                    AllOf(HasSubstr("libv.a is not in v1"), HasSubstr("--build")));
    EXPECT_THAT(compare(usual + " --libs -lv", 2, "LIBRARY_PATH=$PWD"),
                HasSubstr("would use libv.a from the working tree"));
    EXPECT_THAT(versions(usual + " --libs \"-L$PWD -lv\" --build '" + build + "'"),
                ElementsAre(1, 2));
    EXPECT_THAT(compare(usual + " --build 'echo no luck; false'", 1), HasSubstr("no luck"));
}

TEST_F(Sides, RefuseASharedLibraryThatIsLoadedFromTheWorkingTree) {
    in_project("from_library; library 1; cc -fPIC -shared lib.c -o libv.so; save v1");
    EXPECT_THAT(compare(usual + " --libs '-L. -lv'", 2, "LD_LIBRARY_PATH=$PWD"),
                HasSubstr("would use libv.so from the working tree"));
}

TEST_F(Sides, TakeASubmoduleAtTheirOwnCommit) {
    in_project(R"(git init -q ../part; (cd ../part; define 1 .; save a; define 2 .; save b)
                  rmdir include; git submodule -q add ../part include
                  git -C include checkout -q a; save v1; git -C include checkout -q b)");
    EXPECT_THAT(versions(usual), ElementsAre(1, 2));
    in_project("save v2; git rm -q include; mkdir -p include; define 3");
    EXPECT_THAT(versions(usual), ElementsAre(1, 3));
    in_project("rm -rf .git/modules");
    EXPECT_THAT(compare(usual, 2), HasSubstr("git submodule update --init"));
}

TEST_F(Sides, FollowRenamedAddedAndRemovedSources) {
    in_project(
        "from_library; library 1; echo 'int old;' >old.c; echo 'int a, b, c;' >one.c; save v1; "
        "git mv one.c two.c; mv w.c bench.c; rm old.c; echo 'int new;' >new.c; library 2");
    EXPECT_THAT(versions("v1 --workload bench.c --cflags -Iinclude --source lib.c --source two.c "
                         "--source old.c --source new.c"),
                ElementsAre(1, 2));
    EXPECT_THAT(stored().notes,
                ElementsAre(HasSubstr("the head has no old.c"), HasSubstr("v1 has no new.c")));
}

TEST_F(Sides, RunANewBenchmarkOnTheBasesCode) {
    in_project("mv w.c ..; define 1; save v1; mv ../w.c .; define 2");
    EXPECT_THAT(versions(usual), ElementsAre(1, 2));
    EXPECT_THAT(stored().notes, ElementsAre(HasSubstr("v1 has no w.c")));
}

TEST_F(Sides, NameTheStepThatAShallowCloneNeeds) {
    in_project("define 1; save v1; define 2; save v2; cd ..; mv project origin; "
               "git clone -q --depth 1 file://$PWD/origin project");
    const std::string words = "HEAD~ --workload w.c --cflags -Iinclude";
    const std::string refusal = compare(words, 2);
    ASSERT_THAT(refusal, HasSubstr("shallow"));
    in_project(split(refusal, '`').at(1));
    EXPECT_THAT(versions(words), ElementsAre(1, 2));
}

} // namespace
} // namespace forkwise
