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
    store::promote(session, id, force, call.caller);
    return load_report(session, id);
  });
}

EncodedReply roll_back_model(const Context& context, const store::Call& call, std::string name) {
  if (name.empty()) name = learn::kNsrdmm;
  check_name("name", name);
  return write_once(context, call, [&](store::Session& session) {
    const std::int64_t id = store::roll_back(session, name, call.caller);
    std::ignore = learn::decode(store::load_checkpoint(session, id));  // A damaged model must not serve again.
    return load_report(session, id);
  });
}

}  // namespace ballast::service
