#include "server/api/schedule.h"

#include "core/base/text.h"
#include "core/store/jobs.h"
#include "server/common/convert.h"
#include "server/common/training_request.h"

namespace ballast::server {

std::vector<Retraining> parse_schedule(const std::string& text) {
  std::vector<Retraining> schedule;
  for (const std::string& entry : split(text, ',')) {
    const std::vector<std::string> parts = split(entry, ':');
    const std::int64_t months = parts.size() == 2 && is_id(parts[1]) ? parse_id("retrain", parts[1]) : 0;
    if (months < 1 || 12 % months != 0) {
      throw InvalidInput("INVALID_ARGUMENT", "--retrain has {}; write NAME:MONTHS, with 1, 2, 3, 4, 6 or 12 months",
                         quote(entry));
    }
    schedule.push_back({parts[0], static_cast<int>(months)});
  }
  return schedule;
}

void fire(const Retraining& retraining, store::Database& database, const Snapshot& snapshot) {
  const auto last = last_daily_price(snapshot.prices.all_assets(market::Frequency::daily));
  if (!last) return;
  Date due = last_completed_month(*last);
  due = month_end(
      due, -static_cast<int>(static_cast<unsigned>(std::chrono::year_month_day(due).month()) % retraining.months));
  database.write([&](store::Session& session) {
    v1::StartTrainingRequest request;
    request.set_algorithm(retraining.name);
    if (const auto serving = snapshot.serving.find(retraining.name); serving != snapshot.serving.end()) {
      const store::Model model = store::get_model(session, serving->second);
      if (last_completed_month(model.last_seen) >= due) return;
      request = parse<v1::StartTrainingRequest>(store::get_job(session, model.job).request);
    }
    if (!store::claim_scheduled_run(session, retraining.name, due)) return;
    request.clear_until();
    request.set_promote(true);
    std::ignore = store::enqueue(session, {.kind = "train",
                                           .request = complete(request, snapshot.prices).SerializeAsString(),
                                           .revision = snapshot.head.revision,
                                           .caller = "schedule"});
  });
}

}  // namespace ballast::server
