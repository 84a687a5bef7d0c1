#include "client/stack/process.h"

#include <csignal>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::stack {
namespace {

/// The boot's id and the process's start time, which is field 22 of /proc/ID/stat. Empty if the process has ended.
std::string start_time(pid_t id) {
  const std::vector<std::string> stat = read_lines(std::format("/proc/{}/stat", id));
  if (stat.empty()) return {};
  const std::vector<std::string> fields = split(stat.front().substr(stat.front().rfind(')') + 2), ' ');
  const std::vector<std::string> boot = read_lines("/proc/sys/kernel/random/boot_id");
  return fields.size() < 20 || fields[0] == "Z" ? "" : (boot.empty() ? "" : boot.front()) + "/" + fields[19];
}

/// Turns the newly forked process into the program. As in a shell, 126 and 127 mean that it could not be run.
[[noreturn]] void exec_in_child(const Launch& launch) {
  setsid();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const int input = open("/dev/null", O_RDONLY);
  const int output = open(launch.log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  if (input < 0 || output < 0 || dup2(input, 0) < 0 || dup2(output, 1) < 0 || dup2(output, 2) < 0) _exit(126);
  for (const auto& entry : std::vector(std::filesystem::directory_iterator("/proc/self/fd"), {})) {
    if (const int descriptor = std::stoi(entry.path().filename()); descriptor > 2) close(descriptor);
  }
  for (const auto& [name, value] : launch.environment) setenv(name.c_str(), value.c_str(), 1);
  if (chdir("/") != 0 || (launch.prepare && !launch.prepare())) _exit(126);
  std::vector<std::string> words = launch.arguments;
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execv(pointers.front(), pointers.data());
  std::perror(pointers.front());
  _exit(127);
}

}  // namespace

std::vector<std::string> read_lines(const Path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool wait_until(const std::function<bool()>& condition, std::chrono::seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Process Process::start(const Launch& launch) {
  const pid_t id = fork();
  if (id < 0)
    throw Unavailable("CANNOT_START", "cannot start {}: the system allows no more processes", launch.arguments.front());
  if (id == 0) exec_in_child(launch);
  return {id, start_time(id)};
}

std::optional<Process> Process::find(const Path& file) {
  const std::vector<std::string> lines = read_lines(file);
  if (lines.size() != 2 || !to_number(lines[0])) return std::nullopt;
  const Process process(std::stoi(lines[0]), lines[1]);
  return process.running() ? std::optional(process) : std::nullopt;
}

void Process::record(const Path& file) const {
  std::ofstream(file) << id_ << '\n' << started_ << '\n';
}

bool Process::running() const {
  return !started_.empty() && start_time(id_) == started_;
}

bool Process::succeeds() const {
  int status = 0;
  return waitpid(id_, &status, 0) == id_ && status == 0;
}

void Process::stop(int signal, std::chrono::seconds timeout) const {
  for (const int next : {signal, SIGKILL}) {
    if (running()) kill(id_, next);
    if (wait_until([this] { return !running(); }, timeout)) break;
  }
  waitpid(id_, nullptr, WNOHANG);
}

}  // namespace ballast::stack
