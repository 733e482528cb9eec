// Logs what the tests do when a suite's own command runs them. listeners.hpp follows.
#include <cstdlib>
#include <fstream>
#include <string>

namespace casejudge {
namespace {

void say(const std::string &kind, std::string text) {
    const char *const log = std::getenv("CASEJUDGE_REPORT");
    if (log == nullptr) return;
    for (char &letter : text) letter = letter == '\n' ? '\r' : letter;
    std::ofstream(log, std::ios::app) << kind << "\t\t" << text << "\n";
}

// It runs before the constructors of the program's own globals, which may exit.
struct Loader {
    std::ios_base::Init streams;
    Loader() : streams() { say("loaded", ""); }
} loader __attribute__((init_priority(101)));

void started(const std::string &) { say("start", ""); }

void finished(const std::string &name, const std::string &kind, const std::string &text) {
    // Only the teacher's files can skip a test here.
    if (kind != "skip") say(kind, name + ": " + text);
    say("end", "");
}

}  // namespace
}  // namespace casejudge
