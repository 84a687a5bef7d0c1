#include "client/stack/postgres.h"

#include <csignal>
#include <fstream>

#include <grp.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/errors.h"

namespace ballast::stack {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kNobody = 65534;

bool enter_user_namespace() {
  const auto put = [](const char* file, const std::string& text) {
    return (std::ofstream(file) << text << std::flush).good();
  };
  const std::string user = std::format("{} 0 1", kNobody);
  const std::string group = std::format("{} {} 1", kNobody, getegid());
  return unshare(CLONE_NEWUSER) == 0 && put("/proc/self/setgroups", "deny") && put("/proc/self/uid_map", user) &&
         put("/proc/self/gid_map", group);
}

bool become_nobody() {
  return setgroups(0, nullptr) == 0 && setgid(kNobody) == 0 && setuid(kNobody) == 0;
}

bool namespaces_allowed() {
  const pid_t child = fork();
  if (child == 0) _exit(enter_user_namespace() ? 0 : 1);
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// PostgreSQL refuses to run as root. In a user namespace root looks like another user and can still reach its own
/// folders. Where that is not allowed, the folders are given to `nobody`.
std::function<bool()> drop_root(const Path& cluster, const Path& socket) {
  if (geteuid() != 0) return {};
  struct stat owner{};
  if (stat(cluster.c_str(), &owner) == 0 && owner.st_uid != kNobody && namespaces_allowed())
    return enter_user_namespace;
  fs::permissions(cluster.parent_path(), fs::perms::others_exec, fs::perm_options::add);
  if (chown(cluster.c_str(), kNobody, kNobody) != 0 || chown(socket.c_str(), kNobody, kNobody) != 0) {
    throw Refused("CANNOT_START",
                  "PostgreSQL cannot run as root here; run as an ordinary user, or set BALLAST_DATABASE_URL");
  }
  return become_nobody;
}

std::string program(const char* name) {
  const Path beside = fs::read_symlink("/proc/self/exe").replace_filename(name);
  return fs::exists(beside) ? beside : Path(BALLAST_POSTGRES_FOLDER) / name;
}

[[noreturn]] void fail(const Path& log) {
  const std::vector<std::string> lines = read_lines(log);
  throw Unavailable("CANNOT_START", "PostgreSQL did not start ({}); its log is {}", lines.empty() ? "" : lines.back(),
                    log.string());
}

}  // namespace

/// The socket is in the cluster's folder if it can be. Its path may have at most 107 bytes, and PostgreSQL's settings
/// cannot quote every character, so otherwise it gets a temporary folder.
Path PrivatePostgres::socket_folder() const {
  Path own = home_ / "postgres";
  if (own.string().size() < 90 && own.string().find_first_of(",'\"\\") == std::string::npos) return own;
  const std::vector<std::string> recorded = read_lines(home_ / "run/socket");
  if (!recorded.empty() && Process::find(home_ / "run/postgres.pid")) return recorded.front();
  std::string folder = "/tmp/ballast-socket-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw Unavailable("CANNOT_START", "cannot make a folder under /tmp for PostgreSQL's socket");
  std::ofstream(home_ / "run/socket") << folder << '\n';
  return folder;
}

std::string PrivatePostgres::start() const {
  const Path cluster = home_ / "postgres";
  const Path data = cluster / "data";
  const Path log = home_ / "logs/postgres.log";
  const Path socket = socket_folder();
  std::string address = std::format("host='{}' port=5432 user=ballast dbname=postgres", socket.string());
  if (Process::find(home_ / "run/postgres.pid")) return address;

  fs::create_directories(cluster);
  fs::permissions(cluster, fs::perms::owner_all);
  const std::function<bool()> prepare = drop_root(cluster, socket);
  if (!fs::exists(data)) {
    const Path draft = cluster / "new";  // An interrupted initdb must never be taken for a database.
    fs::remove_all(draft);
    const Launch initdb{
        {program("initdb"), "-D", draft, "--username=ballast", "--auth=trust", "--encoding=UTF8", "--no-locale"},
        log,
        {},
        prepare};
    if (!Process::start(initdb).succeeds()) fail(log);
    fs::rename(draft, data);
  }
  const Process server = Process::start(
      {{program("postgres"), "-D", data, "-k", socket, "-p", "5432", "-c", "listen_addresses="}, log, {}, prepare});
  server.record(home_ / "run/postgres.pid");
  // The first line of postmaster.pid is the process's id, and the eighth is its state.
  const auto ready = [&] {
    const std::vector<std::string> lines = read_lines(data / "postmaster.pid");
    return lines.size() >= 8 && lines[0] == std::to_string(server.id()) && lines[7].starts_with("ready");
  };
  if (!wait_until([&] { return ready() || !server.running(); }, std::chrono::minutes(5)) || !ready()) fail(log);
  return address;
}

void PrivatePostgres::stop() const {
  if (const auto server = Process::find(home_ / "run/postgres.pid")) server->stop(SIGINT, std::chrono::minutes(2));
  std::error_code ignored;
  for (const std::string& folder : read_lines(home_ / "run/socket")) fs::remove(folder, ignored);
  fs::remove(home_ / "run/socket", ignored);
}

}  // namespace ballast::stack
