#include "server/api/pulse.h"

#include "core/base/errors.h"
#include "core/store/models.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

constexpr std::chrono::milliseconds kTick{250};
constexpr int kMostSilentTicks = 20;

}  // namespace

Pulse::Pulse(const std::string& database_url, const Shutdown& shutdown)
    : database_(database_url, 1),
      listener_([this, &shutdown](const std::stop_token& stop) { listen(stop, shutdown); }),
      ticker_([this, &shutdown](const std::stop_token& stop) {
        while (!stop.stop_requested() && !shutdown.wait(kTick)) ++silent_ticks_;
      }) {}

bool Pulse::hanging() const {
  return silent_ticks_ > kMostSilentTicks;
}

void Pulse::listen(const std::stop_token& stop, const Shutdown& shutdown) {
  while (!stop.stop_requested() && !shutdown.wait(kTick)) {
    try {
      std::ignore = database_.read(store::read_head);
      if (!answered_.exchange(true)) log(Level::info, "database back");
    } catch (const std::exception& error) {
      if (answered_.exchange(false)) log(Level::error, "database away", {{"message", error.what()}});
    }
    silent_ticks_ = 0;
  }
}

}  // namespace ballast::server
