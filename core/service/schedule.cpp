#include "core/service/schedule.h"

#include "core/service/catalog.h"
#include "core/service/training_request.h"
#include "core/store/jobs.h"
#include "core/store/models.h"

namespace ballast::service {
namespace {

/// The end of the latest month that `last_price` completes and whose number is a multiple of `months`.
Date last_due_date(Date last_price, int months) {
  const Date completed = last_completed_month(last_price);
  const auto number = static_cast<int>(static_cast<unsigned>(std::chrono::year_month_day(completed).month()));
  return month_end(completed, -(number % months));
}

}  // namespace

void queue_due_retraining(const Context& context, const Retraining& retraining, const Snapshot& snapshot) {
  const auto last_price = last_price_date(snapshot.prices.all_assets(market::Frequency::daily));
  if (!last_price) return;
  const Date due = last_due_date(*last_price, retraining.months);
  context.database.transaction([&](store::Session& session) {
    TrainingRequest request{.algorithm = retraining.name};
    if (const auto serving = snapshot.serving_model(retraining.name)) {
      const store::Model model = store::get_model(session, *serving);
      if (last_completed_month(model.last_seen) >= due) return;
      request = context.jobs.decode_training(store::get_job(session, model.job).request);
    }
    if (!store::claim_scheduled_run(session, retraining.name, due)) return;
    request.until.reset();
    request.promote = true;
    std::ignore = store::enqueue_job(session, {.kind = store::JobKind::train,
                                               .request = context.jobs.encode(complete(request, snapshot.prices)),
                                               .revision = snapshot.version.revision,
                                               .caller = "schedule"});
  });
}

}  // namespace ballast::service
