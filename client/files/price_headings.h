#pragma once

#include <string_view>

// What the headings of a price file mean: lists of heading keys, the preferred first. A key has no accented letters.
namespace ballast::files {

using Keys = std::string_view;

constexpr Keys kDates =
    "date dates datum tradedate pricedate observationdate datadate datetime timestamp fecha data day time month";
constexpr Keys kAdjustedCloses =
    "adjclose adjustedclose closeadj adjprice adjustedprice adjusted totalreturnindex totreturnindexgrossdvds";
constexpr Keys kCloses =
    "close closelast closeprice closingprice pxlast lastprice last schlusskurs schluss clture dernier cierre ultimo "
    "ltimo zuletzt nav prc dlyprc mthprc";
constexpr Keys kPrices = "price kurs prix value";
constexpr Keys kBars =
    "open high low openprice highprice lowprice pxopen pxhigh pxlow erster hoch tief erffnung ouv ouverture plushaut "
    "plusbas apertura abertura";
constexpr Keys kVolumes = "volume vol pxvolume dlyvol noofshares totaltradedquantity stuecke stcke volumen";
constexpr Keys kDividends = "dividend dividends dividendamount divcash exdividend divamt dividende distributions";
constexpr Keys kGains = "capitalgains capitalgain capgains capitalgainsdistribution";
constexpr Keys kSplits = "split splits splitcoefficient splitfactor splitratio stocksplits";
constexpr Keys kReturns = "return returns ret dailyreturn logreturn pctchange change";
constexpr Keys kCurrencies = "currency currencycode pricecurrency ccy crncy curcd curcdd whrung devise moneda valuta";
constexpr Keys kUnits = "unit units cur curr quotecurrency tradingcurrency listingcurrency";
/// Beside these, a row is a trade or a holding, or its price has a scale of its own.
constexpr Keys kOtherMeanings = "action side buysell account accountnumber multiplier scale";
/// Parts of the headings of columns that a plain close needs in order to give a return.
constexpr Keys kActionWords = "divid distrib split capgain capitalgain adjfactor adjustmentfactor cfacpr ajexdi";

/// Currency codes that a header more often holds as tickers.
constexpr Keys kTickers = "all amd bam bbd cop gel pen sos top";

}  // namespace ballast::files
