#pragma once

#include "ballast/v1/model_service.pb.h"
#include "core/service/codec.h"
#include "core/store/models.h"
#include "core/store/training.h"

namespace ballast::server {

/// The fields of a model's message that are known when it is trained. They are stored as its details.
[[nodiscard]] v1::Model to_message(const service::TrainingSummary& summary);

/// A stored model's message, without its losses and promotions.
[[nodiscard]] v1::Model to_message(const store::Model& model);

[[nodiscard]] v1::Model to_message(const service::ModelReport& report);

void add_losses(const store::LossCurves& losses, google::protobuf::RepeatedPtrField<v1::LossCurve>& curves);

}  // namespace ballast::server
