#pragma once

#include "ballast/v1/model_service.pb.h"

namespace ballast::cli {

/// Prints how the model was trained, and the gate's verdict on it.
void print(const v1::Model& model);

}  // namespace ballast::cli
