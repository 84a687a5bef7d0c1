#include "core/trade/listings.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/trade/price_check.h"
#include "core/trade/row_reading.h"

namespace ballast::trade {
namespace {

constexpr double kHundredth = 0.01;
/// An inflation-linked bond's index ratio lies within these. Britain's oldest, of 2002, are near 2.4.
constexpr double kLeastIndexRatio = 0.8;
constexpr double kMostIndexRatio = 5;

/// One asset's rows of the account.
struct Rows {
  std::vector<const Holding*> holdings;
  std::vector<const Holding*> orders;
};

/// How the rows that have been read write their values.
struct ValueColumn {
  std::optional<bool> in_pence;  ///< One file writes all of them in one way.
  std::set<std::string> currencies;
};

/// The row's price in the stored unit. Where the file's rounding matters, as for a penny stock, it is taken to be as
/// near to `reference` as that rounding allows.
std::optional<double> unrounded(const RowReading& reading, double reference, double size) {
  constexpr double kNegligible = 1e-3;  // Far below any limit on a price.
  if (!reading.price) return std::nullopt;
  const double rounding = reading.rounding > kNegligible * std::abs(*reading.price) ? reading.rounding : 0;
  return std::clamp(reference * size, *reading.price - rounding, *reading.price + rounding) / size;
}

/// Works out one asset's listing, row by row.
class ListingReader {
 public:
  ListingReader(const std::string& asset, const Rows& rows, const Account& account, const Pricing& pricing)
      : asset_(asset),
        rows_(rows),
        account_(account),
        pricing_(pricing),
        check_(asset, account, pricing),
        series_(pricing.series(asset)),
        currency_(pricing.currencies.of(asset)),
        minor_unit_(minor_unit_of(currency_.empty() ? currency_of_suffix(asset) : currency_)) {
    if (const auto unit = series_ ? market::declared_unit(series_->info()) : std::nullopt) size_ = unit->size;
    if (!size_ && minor_unit_.empty()) size_ = 1;
    if (series_) multiplier_ = series_->info().multiplier;
    for (const auto* list : {&rows.holdings, &rows.orders}) {
      for (const Holding* row : *list) {
        if (row->instrument != Instrument::unspecified) instrument_ = row->instrument;
        read_multiplier(*row);
      }
    }
  }

  Listing read(ValueColumn& column, std::vector<std::string>& notes) {
    const bool knew_multiplier = multiplier_.has_value();
    const std::optional<Holding> quote = quote_of(account_, asset_);
    if (quote) read_unit_of_quote(*quote);
    const bool indexed = instrument_ == Instrument::inflation_linked_bond && keep_indexed_value();
    if (indexed)
      notes.push_back(printable(asset_) + " is inflation-linked, and keeps the value that the holdings give.");
    for (const Holding* holding : rows_.holdings) read_holding(*holding, column);
    const Listing listing = finish();
    check_prices(quote, listing);
    if (!knew_multiplier && !indexed && listing.multiplier != 1) {
      notes.push_back(std::format("{} has a multiplier of {:g}, by the value that the holdings give.",
                                  printable(asset_), listing.multiplier));
    }
    return listing;
  }

  /// Whether its exchange quotes in pence or the like, and nothing has shown which unit its stored prices are in.
  [[nodiscard]] bool unit_in_doubt() const {
    return !size_ && !multiplier_ && series_ && !minor_unit_of(currency_of_suffix(asset_)).empty();
  }

 private:
  [[nodiscard]] bool is_contract() const {
    return instrument_ == Instrument::bond || instrument_ == Instrument::inflation_linked_bond ||
           instrument_ == Instrument::option;
  }

  /// What confirming the asset would not settle is refused first.
  void check_prices(const std::optional<Holding>& quote, const Listing& listing) const {
    const auto listed = [&](const Holding& row) {
      return row.price ? std::optional(listed_price(row, listing)) : std::nullopt;
    };
    const std::optional<double> quoted = quote ? listed(*quote) : std::nullopt;
    if (quote) check_.check_unit(*quote, "the quote", quoted.value(), minor_unit_);
    for (const auto& [holding, price] : own_prices_) {
      if (price) check_.check_worth(*holding, *price, quoted);
      check_.check_holding(*holding, price);
    }
    if (quoted) check_.check_quote(*quoted);
    for (const Holding* order : rows_.orders) {
      const std::optional<double> price = listed(*order);
      if (price) check_.check_unit(*order, "the open order", *price, minor_unit_);
      check_.check_open_order(*order, price);
    }
  }

  void read_multiplier(const Holding& row) {
    // Brokers give a bond a multiplier of 1, and still price it in percent of par.
    const bool is_bond = row.instrument == Instrument::bond || row.instrument == Instrument::inflation_linked_bond;
    if (!row.multiplier || (is_bond && row.multiplier == 1)) return;
    if (multiplier_ && multiplier_ != row.multiplier) {
      throw Refused("VALUE_MISMATCH", "{}{} is given a multiplier of {:g}, but {} {:g}; correct one of them",
                    where(row), quote(asset_), *row.multiplier,
                    series_ && series_->info().multiplier ? "its declared one is" : "another row gives it",
                    *multiplier_)
          .with("asset", asset_);
    }
    multiplier_ = row.multiplier;
  }

  /// A quote that states its unit shows that of stored prices which do not.
  void read_unit_of_quote(const Holding& quote) {
    const std::optional<PriceUnit> stated = parse_price_unit(quote.currency);
    if (size_ || !stated) return;
    const double size = quote.price.value() * stated->size / check_.reference().value();
    size_ = size < std::sqrt(kHundredth) ? kHundredth : 1;
  }

  /// Sets the multiplier to the one at which the rows are worth their value, if they give one.
  bool keep_indexed_value() {
    const std::vector<double> plain = multiplier_ ? std::vector{*multiplier_} : std::vector{kHundredth, 1.0};
    const auto is_index_ratio = [](double ratio) { return ratio >= kLeastIndexRatio && ratio <= kMostIndexRatio; };
    double values = 0;
    double products = 0;
    for (const Holding* holding : rows_.holdings) {
      const std::optional<double> price = holding->price ? holding->price : check_.reference();
      if (!holding->value || holding->shares == 0 || !price) continue;
      Holding unpriced = *holding;
      unpriced.price.reset();
      // Of the currencies that the value may be in, the first that gives a possible index ratio is taken.
      const double product = *price * size_.value_or(1);
      const auto readings = readings_of(unpriced, {currency_, plain, {1}}, account_.holdings_date, pricing_);
      const auto found = std::ranges::find_if(
          readings, [&](const RowReading& reading) { return is_index_ratio(reading.price.value() / product); });
      if (found == readings.end()) return false;
      values += holding->shares * found->price.value() * found->multiplier;
      products += holding->shares * product;
    }
    if (products != 0) multiplier_ = values / products;
    return products != 0;
  }

  [[nodiscard]] ListingOptions options_for(const Holding& holding) const {
    ListingOptions options{currency_, {multiplier_.value_or(1)}, {size_.value_or(1)}};
    const double stated = parse_price_unit(holding.currency).value_or(PriceUnit{}).size;
    if (!multiplier_ && is_contract() && holding.value) options.multipliers = {1, kHundredth, 1 / kHundredth};
    // Brokers write GBP beside a price in pence too, and may call a fund of bonds a bond.
    if (!minor_unit_.empty() && (!is_contract() || (instrument_ == Instrument::bond && holding.value && size_)))
      options.price_sizes.push_back(size_ == kHundredth ? 1 : kHundredth);
    if (stated != 1) options.price_sizes = {stated};
    return options;
  }

  /// Of the row's possible meanings, takes the one whose price is nearest to the stored one.
  void read_holding(const Holding& holding, ValueColumn& column) {
    std::vector<RowReading> readings = readings_of(holding, options_for(holding), account_.holdings_date, pricing_);
    const std::optional<double> reference = check_.reference();
    RowReading best = readings.front();
    double best_size = size_.value_or(reference ? 1 : best.price_size);
    double least = INFINITY;
    for (const RowReading& reading : readings) {
      for (const double size : {size_.value_or(1), size_.value_or(is_contract() ? reading.price_size : kHundredth)}) {
        const double distance = std::abs(std::log(reading.price.value_or(NAN) / (size * reference.value_or(NAN))));
        if (!(distance < least - 1e-9)) continue;  // Among equals the likeliest stays.
        least = distance;
        best = reading;
        best_size = size;
      }
    }
    if (holding.shares == 0) return;
    if (reference) own_prices_.emplace_back(&holding, unrounded(best, *reference, best_size));
    if (best.value_in_pence && column.in_pence.value_or(*best.value_in_pence) != *best.value_in_pence) {
      throw Refused(
          "VALUE_MISMATCH",
          "{}the value of {} differs a hundredfold from its shares times its price, as other rows write them; "
          "correct the row",
          where(holding), quote(asset_))
          .with("asset", asset_);
    }
    if (best.value_in_pence) column.in_pence = best.value_in_pence;
    if (holding.value) {
      multiplier_ = best.multiplier;
      column.currencies.insert(best.value_currency);
    }
    // A bare price that equals the stored one says nothing of the unit of either.
    if (best.price && (holding.value || !holding.currency.empty() || best.price_size != best_size)) size_ = best_size;
  }

  [[nodiscard]] Listing finish() const {
    if (!multiplier_ && is_contract()) {
      const Holding& row = rows_.holdings.empty() ? *rows_.orders.front() : *rows_.holdings.front();
      throw Refused(
          "UNKNOWN_MULTIPLIER",
          "{}{} is {}, whose price is seldom what one unit is worth; give the holding's value, or declare its "
          "multiplier",
          where(row), quote(asset_), instrument_ == Instrument::option ? "an option" : "a bond")
          .with("asset", asset_);
    }
    Listing listing{{currency_, size_.value_or(1)}, currency_, multiplier_.value_or(1)};
    if (listing.unit.size != 1)
      listing.unit_name = series_ && !series_->info().currency.empty() ? series_->info().currency : minor_unit_;
    return listing;
  }

  const std::string& asset_;
  const Rows& rows_;
  const Account& account_;
  const Pricing& pricing_;
  PriceCheck check_;
  market::SeriesPtr series_;
  const std::string& currency_;
  std::string_view minor_unit_;
  Instrument instrument_ = Instrument::unspecified;
  std::optional<double> size_;  // These two are unset until something has settled them.
  std::optional<double> multiplier_;
  /// Each holding, with the price that it states or implies in the stored unit.
  std::vector<std::pair<const Holding*, std::optional<double>>> own_prices_;
};

/// Prices of unknown unit are safe only if the cash and every other price are taken to be in the same.
void check_units_in_doubt(const std::vector<std::string>& in_doubt, const Pricing& pricing, SettledListings& settled) {
  if (in_doubt.empty() || pricing.replay) return;
  const std::string& asset = in_doubt.front();
  const std::string_view currency = currency_of_suffix(asset);
  const bool any_in_pence =
      std::ranges::any_of(settled.listings, [](const auto& entry) { return entry.second.unit.size != 1; });
  if (any_in_pence || !pricing.currencies.base.empty()) {
    throw Refused(
        "UNDECLARED_CURRENCY",
        "{} has no declared currency, and its exchange quotes in both {} and {}; declare the currency of each "
        "asset",
        asset, currency, minor_unit_of(currency))
        .with("asset", asset);
  }
  settled.notes.push_back(
      std::format("These may be priced in {} or in {}, and the cash is taken to be in the same: {}.", currency,
                  minor_unit_of(currency), listed(in_doubt)));
}

/// An American broker's export names no currency anywhere, and its cash does not turn into euros with the base.
void check_unnamed_cash(const Account& account, const ValueColumn& column, const std::string& base) {
  const auto cash = account.cash_by_currency.find("");
  if (cash == account.cash_by_currency.end() || cash->second == 0 || base.empty() || column.currencies.size() != 1 ||
      column.currencies.contains(base))
    return;
  const std::string& currency = *column.currencies.begin();
  throw Refused(
      "UNDECLARED_CURRENCY",
      "the cash of {:.2f} names no currency, and may be in {} like the holdings' values, or in the base currency, "
      "{}; say which",
      cash->second, printable(currency), base)
      .with("cash_currency", currency);
}

void note_minor_units(SettledListings& settled) {
  std::vector<std::string> assets;
  for (const auto& [asset, listing] : settled.listings) {
    if (listing.unit.size != 1) assets.push_back(std::format("{} ({})", printable(asset), listing.unit_name));
  }
  if (!assets.empty())
    settled.notes.push_back("Priced in pence or the like, which is a multiplier of 0.01: " + listed(assets) + ".");
}

}  // namespace

double listed_price(const Holding& row, const Listing& listing) {
  const std::optional<PriceUnit> stated = parse_price_unit(row.currency);
  return !stated || stated->size == listing.unit.size ? row.price.value()
                                                      : row.price.value() * stated->size / listing.unit.size;
}

SettledListings settle_listings(const Account& account, const std::vector<std::string>& assets,
                                const Pricing& pricing) {
  std::vector<Rows> rows(assets.size());
  for (const Holding& holding : account.holdings) {
    if (const auto i = index_of(assets, holding.asset)) rows[*i].holdings.push_back(&holding);
  }
  for (const Holding& order : account.open_orders) {
    if (const auto i = index_of(assets, order.asset)) rows[*i].orders.push_back(&order);
  }
  SettledListings settled;
  ValueColumn column;
  std::vector<std::string> in_doubt;
  for (std::size_t i = 0; i < assets.size(); ++i) {
    ListingReader reader(assets[i], rows[i], account, pricing);
    settled.listings.emplace_hint(settled.listings.end(), assets[i], reader.read(column, settled.notes));
    if (reader.unit_in_doubt()) in_doubt.push_back(assets[i]);
  }
  check_units_in_doubt(in_doubt, pricing, settled);
  check_unnamed_cash(account, column, pricing.currencies.base);
  note_minor_units(settled);
  return settled;
}

}  // namespace ballast::trade
