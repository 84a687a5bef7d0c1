#include "core/store/database.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <semaphore>
#include <vector>

#include "core/base/cancellation.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

/// Whether the same statement may well succeed later: a deadlock, a lack of resources, a lock that did not come free,
/// an operator's intervention, or a database that has become read-only.
bool is_transient(const pqxx::failure& failure) {
  const std::string_view state = failure.sqlstate();
  return std::ranges::any_of(std::array{"40", "53", "55P03", "57", "25006"},
                             [&](const char* start) { return state.starts_with(start); });
}

struct Connection {
  explicit Connection(const std::string& url) : handle(connect(url)) {
    // A reply must never be returned before it is durable, and doubles must come back exactly. A program that is
    // paused in a transaction must not block the others for long.
    pqxx::nontransaction(handle).exec(
        "SET client_encoding = 'UTF8'; SET extra_float_digits = 3; SET bytea_output = hex; "
        "SET client_min_messages = warning; SET default_transaction_isolation = 'read committed'; "
        "SET lock_timeout = '30s'; SET idle_in_transaction_session_timeout = '2min'; "
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'");
  }

  pqxx::connection handle;
  Statements statements;
};

/// The first line of a message, without the address: libpq quotes a malformed one back, with its password.
std::string without_address(std::string message, const std::string& url) {
  if (const auto at = message.find(url); !url.empty() && at != std::string::npos)
    message.replace(at, url.size(), "...");
  return printable(trim(message.substr(0, message.find('\n'))));
}

}  // namespace

class Database::Pool {
 public:
  Pool(std::string url, int size) : url_(std::move(url)), free_slots_(size) {}

  void run(bool in_transaction, const std::function<void(Session&)>& work) {
    if (!free_slots_.try_acquire_for(std::chrono::seconds(10))) {
      throw Unavailable("DATABASE_BUSY", "no database connection came free in 10 s; retry later");
    }
    const std::unique_ptr<Pool, void (*)(Pool*)> free_slot(this, [](Pool* pool) { pool->free_slots_.release(); });
    for (std::unique_ptr<Connection> connection = take_idle();; connection = nullptr) {
      const bool pooled = connection != nullptr;
      try {
        if (!pooled) connection = std::make_unique<Connection>(url_);
        run_on(*connection, in_transaction, work);
        return_to_pool(std::move(connection));
        return;
      } catch (const pqxx::in_doubt_error&) {
        throw Unavailable("DATABASE_UNAVAILABLE",
                          "the database went away during a commit; retry with the same request_id");
      } catch (const pqxx::failure& failure) {
        const bool alive = connection && connection->handle.is_open() &&
                           dynamic_cast<const pqxx::broken_connection*>(&failure) == nullptr;
        if (alive && is_transient(failure))
          throw Unavailable("DATABASE_BUSY", "the database cannot do it now: {}",
                            without_address(failure.what(), url_));
        if (alive)
          throw InternalError("DATABASE_ERROR", "the database refused a statement: {}",
                              without_address(failure.what(), url_));
        if (!pooled)
          throw Unavailable("DATABASE_UNAVAILABLE", "the database cannot be reached: {}",
                            without_address(failure.what(), url_));
      } catch (const Error&) {
        if (connection && connection->handle.is_open()) return_to_pool(std::move(connection));
        throw;
      }
    }
  }

 private:
  static void run_on(Connection& connection, bool in_transaction, const std::function<void(Session&)>& work) {
    const auto within = [&](pqxx::transaction_base&& scope) {
      Session session(scope, connection.statements);
      work(session);
      if (in_transaction) check_cancellation();
      scope.commit();
    };
    in_transaction ? within(pqxx::work(connection.handle)) : within(pqxx::nontransaction(connection.handle));
  }

  std::unique_ptr<Connection> take_idle() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  void return_to_pool(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  std::string url_;
  std::counting_semaphore<> free_slots_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

Database::Database(std::string url, int most_connections)
    : pool_(std::make_unique<Pool>(std::move(url), most_connections)) {}

Database::~Database() = default;

void Database::run(bool in_transaction, const std::function<void(Session&)>& work) {
  pool_->run(in_transaction, work);
}

}  // namespace ballast::store
