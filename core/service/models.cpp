#include "core/service/models.h"

#include "core/base/text.h"
#include "core/learn/checkpoint.h"
#include "core/service/catalog.h"
#include "core/service/idempotency.h"

namespace ballast::service {
namespace {

ModelReport load_report(store::Session& session, std::int64_t id) {
  ModelReport report{store::get_model(session, id)};
  report.losses = store::load_losses(session, report.model.job);
  report.promotions = store::list_promotions(session, id);
  return report;
}

/// Throws Corrupt if the stored checkpoint is damaged, or is whole but not the one that the gate judged.
void require_judged_checkpoint(const Context& context, store::Session& session, std::int64_t id) {
  const std::string bytes = store::load_checkpoint(session, id);
  std::ignore = learn::decode(bytes);
  if (checksum(bytes) == context.jobs.decode_checksum(store::get_model(session, id).details)) return;
  throw Corrupt("CORRUPT_CHECKPOINT",
                "the checkpoint of model {} is not the one that was judged; restore it from a backup or train again",
                id);
}

}  // namespace

ModelReport get_model(const Context& context, const std::string& name_or_id) {
  const std::int64_t id = context.catalog.current()->model_id(name_or_id);
  return context.database.autocommit([&](store::Session& session) { return load_report(session, id); });
}

std::vector<store::Model> list_models(const Context& context, const store::Page& page) {
  return context.database.autocommit([&](store::Session& session) { return store::list_models(session, page); });
}

EncodedReply promote_model(const Context& context, const store::Call& call, std::int64_t id, bool force) {
  std::ignore = context.catalog.model(id);  // A model that cannot be loaded must not replace one that can.
  return write_once(context, call, [&](store::Session& session) {
    require_judged_checkpoint(context, session, id);
    store::promote(session, id, force, call.caller);
    return load_report(session, id);
  });
}

EncodedReply roll_back_model(const Context& context, const store::Call& call, std::string name) {
  if (name.empty()) name = learn::kNsrdmm;
  check_name("name", name);
  return write_once(context, call, [&](store::Session& session) {
    const std::int64_t id = store::roll_back(session, name, call.caller);
    require_judged_checkpoint(context, session, id);
    return load_report(session, id);
  });
}

}  // namespace ballast::service
