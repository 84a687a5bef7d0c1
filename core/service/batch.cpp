#include "core/service/batch.h"

#include <algorithm>
#include <format>

#include "core/base/parallel.h"

namespace ballast::service {
namespace {

constexpr std::size_t kMostAccounts = 10'000;
/// Each thread takes a database connection, and other calls need some of the 16 that a server has by default.
constexpr int kMostThreads = 12;

}  // namespace

void check_batch_size(std::size_t accounts) {
  if (accounts > kMostAccounts)
    throw TooLarge("TOO_MANY_ACCOUNTS", "the batch has {} accounts; the limit is {}", accounts, kMostAccounts);
}

void decide_batch(const Context& context, const Batch& batch) {
  check_batch_size(batch.accounts);
  // There are two threads for each core, since a thread also waits for its commits.
  parallel_for(batch.accounts, std::min(2 * processor_count(), kMostThreads), [&](std::size_t account) {
    try {
      const std::string request_id = batch.request_id.empty() ? "" : std::format("{}/{}", batch.request_id, account);
      batch.on_decision(account, decide(context, batch.read(account, request_id)));
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      batch.on_failure(account, to_failure(error));
    }
  });
}

}  // namespace ballast::service
