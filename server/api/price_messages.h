#pragma once

#include "ballast/v1/market_data_service.pb.h"
#include "core/service/price_import.h"
#include "core/service/price_queries.h"

namespace ballast::server {

/// Throws InvalidInput if the piece's columns differ in length.
[[nodiscard]] market::SeriesToImport from_message(const v1::PriceSeries& piece);
[[nodiscard]] service::ImportOptions import_options(const v1::ImportPricesRequest& message);
[[nodiscard]] market::Declaration from_message(const v1::UpdateAssetsRequest& message);
[[nodiscard]] service::PriceQuery from_message(const v1::GetPricesRequest& message);

[[nodiscard]] v1::ImportPricesResponse to_message(const service::ImportResult& result);
[[nodiscard]] v1::GetPricesResponse to_message(const service::PricePage& page);
[[nodiscard]] v1::ListAssetsResponse to_message(const service::AssetPage& page);
[[nodiscard]] v1::Revision to_message(const store::Revision& revision);

}  // namespace ballast::server
