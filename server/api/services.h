#pragma once

#include <memory>

#include <grpcpp/impl/service_type.h>

#include "server/api/backend.h"

// The gRPC services. Each handler converts its request, calls a use case of core/service, and converts the result.
namespace ballast::server {

[[nodiscard]] std::unique_ptr<grpc::Service> allocation_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> job_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> model_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> market_data_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> operations_service(const Backend& backend);

}  // namespace ballast::server
