// Follows a framework's tests, and calls `started` and `finished` for each. Whoever includes this
// defines those first. It is also compiled with the teacher's flags, so it is plain C++11.
namespace casejudge {
namespace {

// The first thing that went wrong in the running test.
struct Outcome {
    std::string kind, text;
    Outcome() : kind("pass"), text() {}

    void note(const char *what, const std::string &message, const char *file, std::size_t line) {
        if (kind != "pass") return;
        kind = what;
        text = message.substr(0, 1200);
        if (file == nullptr) return;
        std::string path = file, source;
        std::ifstream lines(file);
        for (std::size_t at = 0; at < line && std::getline(lines, source); at++) {}
        source.erase(0, source.find_first_not_of(" \t"));
        text += "\n" + path.substr(path.rfind('/') + 1) + ":" + std::to_string(line) + ": " + source.substr(0, 200);
    }
};

#ifdef CASEJUDGE_GOOGLETEST
std::string name_of(const ::testing::TestInfo &test) {
    // Parameters and types make names such as Small/Stack.pops/0 and Stack/0.pops.
    std::string suite = test.test_case_name(), name = test.name();
    if (test.type_param() != nullptr) suite = suite.substr(0, suite.rfind('/'));
    return suite.substr(suite.rfind('/') + 1) + "." + name.substr(0, name.find('/'));
}

struct Listener : ::testing::EmptyTestEventListener {
    void OnTestStart(const ::testing::TestInfo &test) override { started(name_of(test)); }

    void OnTestEnd(const ::testing::TestInfo &test) override {
        Outcome outcome;
        const ::testing::TestResult &result = *test.result();
        for (int at = 0; at < result.total_part_count(); at++) {
            const ::testing::TestPartResult &part = result.GetTestPartResult(at);
            if (part.passed() || (result.Failed() && !part.failed())) continue;
            std::string message = part.message();
            // An exception has no place.
            const char *kind = !part.failed() ? "skip" : part.file_name() != nullptr ? "fail"
                : message.find("std::bad_alloc") != std::string::npos ? "memory" : "error";
            if (test.value_param() != nullptr) message += std::string("\nwith the parameter ") + test.value_param();
            outcome.note(kind, message, part.file_name(), static_cast<std::size_t>(part.line_number()));
        }
        finished(name_of(test), outcome.kind, outcome.text);
    }
};

struct Registrar {
    Registrar() { ::testing::UnitTest::GetInstance()->listeners().Append(new Listener); }
} registrar;

#else
#ifdef CASEJUDGE_CATCH_3
typedef Catch::EventListenerBase ListenerBase;
#else
typedef Catch::TestEventListenerBase ListenerBase;
#endif

struct Listener : ListenerBase {
    using ListenerBase::ListenerBase;
    std::string name{};
    Outcome outcome{};
    bool has_crashed = false;

    void testCaseStarting(const Catch::TestCaseInfo &test) override {
        name = test.name;
        outcome = Outcome();
        started(name);
    }

#ifdef CASEJUDGE_CATCH_3
    void assertionEnded(const Catch::AssertionStats &stats) override { note(stats); }
#else
    bool assertionEnded(const Catch::AssertionStats &stats) override { return note(stats), true; }
#endif

    void note(const Catch::AssertionStats &stats) {
        const Catch::AssertionResult &result = stats.assertionResult;
        // The value of ExplicitSkip, which only later versions have.
        const bool is_skip = static_cast<int>(result.getResultType()) == 4;
        if (result.isOk() && !is_skip) return;
        has_crashed = has_crashed || result.getResultType() == Catch::ResultWas::FatalErrorCondition;
        const bool has_thrown = result.getResultType() == Catch::ResultWas::ThrewException;
        const std::string said = static_cast<std::string>(result.getMessage());
        std::string text = has_thrown ? "an unexpected exception: " + said
            : result.getResultType() == Catch::ResultWas::DidntThrowException ? "no exception was thrown"
            : result.hasExpression() ? result.getExpressionInMacro() + " failed: " + result.getExpandedExpression()
            : said;
        for (const Catch::MessageInfo &info : stats.infoMessages) {
            if (info.message != said) text += "\n" + info.message;
        }
        const char *kind = is_skip ? "skip" : !has_thrown ? "fail" : said == "std::bad_alloc" ? "memory" : "error";
        outcome.note(kind, text, result.getSourceInfo().file, result.getSourceInfo().line);
    }

    void testCaseEnded(const Catch::TestCaseStats &stats) override {
        // After a signal the process ends, and the judge names the signal.
        if (has_crashed) return;
        if (stats.totals.testCases.failed > 0) outcome.note("fail", "the test failed", nullptr, 0);
        if (stats.totals.testCases.failed == 0 && outcome.kind != "skip") outcome = Outcome();
        finished(name, outcome.kind, outcome.text);
    }
};

CATCH_REGISTER_LISTENER(Listener)
#endif

}  // namespace
}  // namespace casejudge
