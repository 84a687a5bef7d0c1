#include "client/cli/retry.h"

#include <chrono>
#include <thread>

#include "client/cli/hints.h"
#include "client/cli/output.h"
#include "core/base/errors.h"

namespace ballast::cli {
namespace {

/// The pauses double, and add up to 15.75 s. That outlasts a restart, and is still short for a person who is waiting.
constexpr std::chrono::milliseconds kFirstPause{250};
constexpr std::chrono::milliseconds kLastPause{8000};

}  // namespace

void with_retries(const GlobalOptions& globals, const std::string& request_id,
                  const std::function<void(const Connection&)>& attempt) {
  bool has_called = false;
  for (auto pause = kFirstPause;; pause *= 2) {
    std::string problem;
    try {
      const Connection connection(globals);
      has_called = true;
      attempt(connection);
      return;
    } catch (const CallFailed& failure) {
      if (!failure.is_temporary) throw;
      problem = failure.what();
    } catch (const Unavailable& failure) {
      if (!has_called) throw;  // No server is named, and the local one has not been started.
      problem = failure.what();
    }
    const std::string same_id = "--request-id " + shell_word(request_id);
    if (pause > kLastPause && request_id.empty()) throw Unavailable("NO_SERVER", "{}", problem);
    if (pause > kLastPause) {
      throw Unavailable("NO_SERVER", "{}. The request may have been carried out, so repeat the command with {}",
                        problem, same_id);
    }
    if (pause == kFirstPause)
      print_diagnostic("The server is unavailable; trying again" + (request_id.empty() ? "" : " with " + same_id));
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace ballast::cli
