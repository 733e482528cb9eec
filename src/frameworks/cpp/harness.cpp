// Runs the planned tests, and tells the judge what becomes of each. event.rs describes the protocol.
// The framework's header has been included.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace casejudge {
namespace {

int answers = -1, events = -1;
char password[64];

struct Plan {
    std::string source;
    // Whether each test is to run, and how many of its sets of parameters or types have yet to.
    std::map<std::string, bool> is_run;
    std::map<std::string, int> left;

    Plan() {
        std::ifstream lines(".casejudge/plan");
        std::getline(lines, source);
        for (std::string line; std::getline(lines, line);) is_run[line.substr(1)] = line[0] == '+';
    }

    // Returns nothing for a name that the plan lacks.
    std::string id_of(std::string name) const {
        std::replace_if(name.begin(), name.end(), [](char it) { return it == '\n' || it == '\t'; }, ' ');
        name.erase(name.find_last_not_of(' ') + 1).erase(0, name.find_first_not_of(' '));
        if (is_run.count(name)) return name;
        for (std::size_t at = name.rfind(" - "); at != std::string::npos && at > 0; at = name.rfind(" - ", at - 1)) {
            if (is_run.count(name.substr(0, at + 3))) return name.substr(0, at + 3);
        }
        return "";
    }
};

Plan &plan() {
    static Plan only;
    return only;
}

// It runs before the constructors of the program's own globals, which may read and print.
__attribute__((constructor(101))) void take_streams() {
    answers = fcntl(0, F_DUPFD_CLOEXEC, 10);
    events = fcntl(1, F_DUPFD_CLOEXEC, 10);
    char next;
    for (std::size_t at = 0; at + 1 < sizeof password && read(answers, &next, 1) == 1 && next != '\n'; at++) {
        password[at] = next;
    }
    dup2(open("/dev/null", O_RDONLY), 0);
}

void say(const std::string &kind, const std::string &id, std::string text) {
    // A death test starts the program again, without a password.
    if (password[0] == 0) return;
    std::fflush(nullptr);
    std::replace(text.begin(), text.end(), '\n', '\r');
    const std::string line = password + kind + "\t" + id + "\t" + text + "\n";
    char answer;
    if (write(events, line.data(), line.size()) < 0 || read(answers, &answer, 1) != 1) _exit(1);
}

// Is told of every test that the framework has. Returns whether it is to run.
bool count(const std::string &name, const std::string &file) {
    const std::string id = plan().id_of(name);
    if (id.empty() && file == plan().source) say("unlisted", name, "");
    const bool is_run = !id.empty() && plan().is_run[id];
    if (is_run) plan().left[id]++;
    return is_run;
}

void started(const std::string &name) {
    if (plan().left[plan().id_of(name)] > 0) say("start", plan().id_of(name), "");
}

void finished(const std::string &name, const std::string &kind, const std::string &text) {
    const std::string id = plan().id_of(name);
    int &left = plan().left[id];
    if (left == 0) return;
    left = kind == "pass" ? left - 1 : 0;
    if (left == 0) say(kind, id, text);
}

}  // namespace
}  // namespace casejudge

#include "listeners.hpp"

#ifdef CASEJUDGE_GOOGLETEST
namespace casejudge {
namespace {

struct Counter : ::testing::EmptyTestEventListener {
    void OnTestProgramStart(const ::testing::UnitTest &all) override {
        for (int suite = 0; suite < all.total_test_case_count(); suite++) {
            for (int at = 0; at < all.GetTestCase(suite)->total_test_count(); at++) {
                const ::testing::TestInfo &test = *all.GetTestCase(suite)->GetTestInfo(at);
                if (test.should_run() || plan().id_of(name_of(test)).empty()) count(name_of(test), test.file());
            }
        }
    }
};

// The suite may have a `main` of its own, so all is arranged before that.
struct Chooser {
    Chooser() {
        std::string filter;
        for (const auto &test : plan().is_run) {
            const std::string &id = test.first;
            const std::string typed = id.substr(0, id.find('.')) + "/*" + id.substr(id.find('.'));
            if (test.second) filter += id + ":" + id + "/*:*/" + id + "/*:" + typed + ":*/" + typed + ":";
        }
        // The library reads the variable if it has yet to set its flags.
        setenv("GTEST_FILTER", filter.c_str(), 1);
        ::testing::TestEventListeners &listeners = ::testing::UnitTest::GetInstance()->listeners();
        delete listeners.Release(listeners.default_result_printer());
        listeners.Append(new Counter);
        chosen = filter;
    }
    std::string chosen;
} chooser;

}  // namespace
}  // namespace casejudge

extern "C" int __real_main(int, char **);

extern "C" int __wrap_main(int count, char **arguments) {
    ::testing::GTEST_FLAG(filter) = casejudge::chooser.chosen;
    return __real_main(count, arguments);
}

int main(int count, char **arguments) {
    ::testing::InitGoogleTest(&count, arguments);
    return RUN_ALL_TESTS();
}

#else
extern "C" int __wrap_main() {
    std::string chosen;
    const auto choose = [&](const Catch::TestCaseInfo &test) {
        if (!casejudge::count(test.name, test.lineInfo.file)) return;
        chosen += chosen.empty() ? "" : ",";
        for (const char letter : test.name) {
            if (std::string("\\,[]*~\"").find(letter) != std::string::npos) chosen += '\\';
            chosen += letter;
        }
    };
#ifdef CASEJUDGE_CATCH_3
    for (const auto &test : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) choose(test.getTestCaseInfo());
#else
    for (const auto &test : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) choose(test);
#endif
    Catch::Session session;
    const char *arguments[] = {"tests", "--order", "decl", "--out", "/dev/null"};
    if (session.applyCommandLine(5, arguments) != 0 || chosen.empty()) return 1;
    session.configData().testsOrTags = {chosen};
    return session.run();
}
#endif
