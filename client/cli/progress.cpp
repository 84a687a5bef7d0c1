#include "client/cli/progress.h"

#include <format>
#include <iostream>

#include <indicators/progress_bar.hpp>
#include <unistd.h>

namespace ballast::cli {

struct Progress::Bar {
  indicators::ProgressBar bar{indicators::option::BarWidth{30}, indicators::option::ShowPercentage{true},
                              indicators::option::ShowElapsedTime{true}, indicators::option::Stream{std::cerr}};
};

Progress::Progress() = default;

Progress::~Progress() {
  if (bar_) std::cerr << "\r\033[K";
}

void Progress::show(const std::string& stage, std::int64_t done, std::int64_t total) {
  const std::int64_t share = total > 0 ? 100 * done / total : 0;
  if (isatty(STDERR_FILENO) != 0) {
    if (!bar_) bar_ = std::make_unique<Bar>();
    bar_->bar.set_option(indicators::option::PostfixText{stage});
    bar_->bar.set_progress(std::min<std::size_t>(share, 99));  // a full bar would end the line
  } else if (stage != stage_ || share / 10 != tenth_) {
    std::cerr << (total > 0 ? std::format("{}: {} of {}\n", stage, done, total) : stage + "\n");
  }
  stage_ = stage;
  tenth_ = share / 10;
}

}  // namespace ballast::cli
