#include "client/stack/stack.h"

#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <netinet/in.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/stack/postgres.h"
#include "core/base/errors.h"
#include "core/base/system.h"

namespace ballast::stack {
namespace {

namespace fs = std::filesystem;

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Keeps two commands from starting or stopping one stack at once.
class Lock {
 public:
  explicit Lock(const Path& file) : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    flock(descriptor_, LOCK_EX);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { close(descriptor_); }

 private:
  int descriptor_;
};

/// Makes the secret if there is none yet, and returns its file.
std::string ensure_secret(const Path& file) {
  if (read_lines(file).empty()) std::ofstream(file) << random_hex(32) << '\n';
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  return file;
}

std::string user_name() {
  const passwd* user = getpwuid(geteuid());
  return user == nullptr ? std::format("user-{}", geteuid()) : user->pw_name;
}

/// The address in the environment variable. Without one it is the usual port on loopback, or any port if that is taken.
std::string listen_address(const char* name, std::uint16_t usual) {
  if (!environment_variable(name).empty()) return environment_variable(name);
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  const int yes = 1;
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(usual), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const bool free = probe >= 0 && setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
                    bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  if (probe >= 0) close(probe);
  return std::format("127.0.0.1:{}", free ? usual : 0);
}

}  // namespace

Path default_home() {
  if (!environment_variable("BALLAST_HOME").empty()) return environment_variable("BALLAST_HOME");
  if (environment_variable("HOME").empty())
    throw InvalidInput("NO_HOME", "set BALLAST_HOME to a folder for Ballast's data");
  return Path(environment_variable("HOME")) / ".local/share/ballast";
}

std::optional<Process> Stack::process(const std::string& name) const {
  return Process::find(home_ / "run" / (name + ".pid"));
}

std::optional<Addresses> Stack::addresses() const {
  const std::vector<std::string> lines = read_lines(home_ / "run/server.ready");
  if (lines.size() < 2 || !process("server")) return std::nullopt;
  const bool everywhere = lines[0].starts_with("0.0.0.0:") || lines[0].starts_with("[::]:");
  return Addresses{everywhere ? "localhost" + lines[0].substr(lines[0].rfind(':')) : lines[0], lines[1]};
}

Process Stack::launch(const std::string& name, std::map<std::string, std::string> environment) const {
  const Path ready = home_ / "run" / (name + ".ready");
  fs::remove(ready);
  // The programs do not run in the caller's folder.
  for (const char* file : {"BALLAST_TLS_CERT_FILE", "BALLAST_TLS_KEY_FILE", "BALLAST_CLIENT_CA_FILE"}) {
    if (!environment_variable(file).empty()) environment[file] = fs::absolute(environment_variable(file));
  }
  const Path program = fs::read_symlink("/proc/self/exe").replace_filename("ballast-" + name);
  Process started =
      Process::start({{program, "--ready-file", ready}, home_ / "logs" / (name + ".log"), std::move(environment), {}});
  started.record(home_ / "run" / (name + ".pid"));
  return started;
}

void Stack::wait_until_ready(const std::string& name, const Process& process) const {
  const Path ready = home_ / "run" / (name + ".ready");
  if (wait_until([&] { return fs::exists(ready) || !process.running(); }, std::chrono::minutes(5)) && process.running())
    return;
  const Path log = home_ / "logs" / (name + ".log");
  const std::vector<std::string> lines = read_lines(log);
  throw Unavailable("CANNOT_START", "the {} did not start; {} ends with: {}", name, log.string(),
                    lines.empty() ? "" : lines.back());
}

std::map<std::string, std::string> Stack::server_environment(const std::string& url) const {
  const char* password = "BALLAST_METRICS_PASSWORD_FILE";
  return {{"BALLAST_DATABASE_URL", url},
          {"BALLAST_LISTEN", listen_address("BALLAST_LISTEN", 7411)},
          {"BALLAST_METRICS_LISTEN", listen_address("BALLAST_METRICS_LISTEN", 7412)},
          {"BALLAST_ADMIN_TOKEN_FILE", ensure_secret(token_file())},
          {"BALLAST_ADMIN_NAME", user_name()},
          {password, environment_variable(password).empty() ? ensure_secret(home_ / "run/metrics-password")
                                                            : fs::absolute(environment_variable(password)).string()}};
}

void Stack::up(Parts parts) const {
  for (const char* folder : {"run", "logs"}) {
    fs::create_directories(home_ / folder);
    fs::permissions(home_ / folder, fs::perms::owner_all);
  }
  const Lock lock(home_ / "run/lock");
  const bool had_database = process("postgres").has_value();
  std::map<std::string, Process> started;
  try {
    std::string url = environment_variable("BALLAST_DATABASE_URL");
    if (url.empty()) {
      url = PrivatePostgres(home_).start();
      std::ofstream(home_ / "run/database-url") << url << '\n';
    }
    if (parts >= Parts::server && !process("server"))
      started.emplace("server", launch("server", server_environment(url)));
    if (parts >= Parts::trainer && !process("trainer"))
      started.emplace("trainer", launch("trainer", {{"BALLAST_DATABASE_URL", url}}));
    for (const auto& [name, one] : started) wait_until_ready(name, one);
  } catch (...) {
    for (const auto& [name, one] : started) one.stop(SIGTERM, std::chrono::seconds(5));
    if (!had_database) PrivatePostgres(home_).stop();
    throw;
  }
}

void Stack::down() const {
  if (!fs::exists(home_ / "run")) return;
  const Lock lock(home_ / "run/lock");
  for (const char* name : {"trainer", "server"}) {
    if (const auto running = process(name)) running->stop(SIGTERM, std::chrono::seconds(30));
  }
  PrivatePostgres(home_).stop();
}

}  // namespace ballast::stack
