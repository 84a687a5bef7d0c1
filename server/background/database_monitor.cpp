#include "server/background/database_monitor.h"

#include "core/store/version.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

constexpr std::chrono::milliseconds kTick{250};
constexpr int kMostUnansweredTicks = 20;

}  // namespace

DatabaseMonitor::DatabaseMonitor(const std::string& database_url, const Shutdown& shutdown)
    : connection_(database_url, 1),
      prober_([this, &shutdown](const std::stop_token& stop) {
        while (!stop.stop_requested() && !shutdown.wait(kTick)) probe();
      }),
      ticker_([this, &shutdown](const std::stop_token& stop) {
        while (!stop.stop_requested() && !shutdown.wait(kTick)) ++unanswered_ticks_;
      }) {}

bool DatabaseMonitor::hanging() const {
  return unanswered_ticks_ > kMostUnansweredTicks;
}

void DatabaseMonitor::probe() {
  try {
    std::ignore = connection_.autocommit(store::read_version);
    if (!answered_.exchange(true)) log(Level::info, "database back");
  } catch (const std::exception& error) {
    if (answered_.exchange(false)) log(Level::error, "database away", {{"message", error.what()}});
  }
  unanswered_ticks_ = 0;
}

}  // namespace ballast::server
