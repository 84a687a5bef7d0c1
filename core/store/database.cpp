#include "core/store/database.h"

#include <mutex>
#include <semaphore>
#include <thread>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/cancellation.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/store/session.h"

namespace ballast::store {
namespace {

/// A host that has gone silent is given up in seconds, unless the address says otherwise.
pqxx::connection connect(const std::string& url) {
  std::map<std::string, std::string> options = {
      {"connect_timeout", "3"}, {"keepalives_idle", "5"}, {"keepalives_interval", "1"}, {"tcp_user_timeout", "10000"}};
  std::erase_if(options, [&](const auto& option) { return url.find(option.first) != std::string::npos; });
  return pqxx::connection(url, options);
}

/// Whether the same statement may well succeed later: a deadlock, a lack of resources, a lock that did not come free,
/// an operator's intervention, or a database that has become read-only.
bool is_passing(const pqxx::failure& failure) {
  const std::string_view state = failure.sqlstate();
  return std::ranges::any_of(std::array{"40", "53", "55P03", "57", "25006"},
                             [&](const char* start) { return state.starts_with(start); });
}

struct Connection {
  explicit Connection(const std::string& url) : link(connect(url)) {
    // An answer must never be returned before it is durable, and doubles must come back exactly. A program that is
    // paused in a transaction must not hold the others up for long.
    pqxx::nontransaction(link).exec(
        "SET client_encoding = 'UTF8'; SET extra_float_digits = 3; SET bytea_output = hex; "
        "SET client_min_messages = warning; SET default_transaction_isolation = 'read committed'; "
        "SET lock_timeout = '30s'; SET idle_in_transaction_session_timeout = '2min'; "
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'");
  }

  pqxx::connection link;
  Statements statements;
};

/// libpq may quote a malformed address back, password and all.
std::string without_address(std::string message, const std::string& url) {
  if (const auto at = message.find(url); !url.empty() && at != std::string::npos)
    message.replace(at, url.size(), "...");
  return printable(trim(message.substr(0, message.find('\n'))));
}

}  // namespace

class Database::Pool {
 public:
  Pool(std::string url, int size) : url_(std::move(url)), vacancies_(size) {}

  void run(bool transaction, const std::function<void(Session&)>& work) {
    if (!vacancies_.try_acquire_for(std::chrono::seconds(10))) {
      throw Unavailable("DATABASE_BUSY", "no database connection came free in 10 s; retry later");
    }
    const std::unique_ptr<Pool, void (*)(Pool*)> vacate(this, [](Pool* pool) { pool->vacancies_.release(); });
    for (std::unique_ptr<Connection> connection = take();; connection = nullptr) {
      const bool pooled = connection != nullptr;
      try {
        if (!pooled) connection = std::make_unique<Connection>(url_);
        attempt(*connection, transaction, work);
        put_back(std::move(connection));
        return;
      } catch (const pqxx::in_doubt_error&) {
        throw Unavailable("DATABASE_UNAVAILABLE",
                          "the database went away during a commit; retry with the same request_id");
      } catch (const pqxx::failure& failure) {
        const bool alive = connection && connection->link.is_open() &&
                           dynamic_cast<const pqxx::broken_connection*>(&failure) == nullptr;
        if (alive && is_passing(failure))
          throw Unavailable("DATABASE_BUSY", "the database cannot do it now: {}",
                            without_address(failure.what(), url_));
        if (alive)
          throw InternalError("DATABASE_ERROR", "the database refused a statement: {}",
                              without_address(failure.what(), url_));
        if (!pooled)
          throw Unavailable("DATABASE_UNAVAILABLE", "the database cannot be reached: {}",
                            without_address(failure.what(), url_));
      } catch (const Error&) {
        if (connection && connection->link.is_open()) put_back(std::move(connection));
        throw;
      }
    }
  }

 private:
  static void attempt(Connection& connection, bool transaction, const std::function<void(Session&)>& work) {
    const auto within = [&](pqxx::transaction_base&& scope) {
      Session session(scope, connection.statements);
      work(session);
      if (transaction) check_cancellation();
      scope.commit();
    };
    transaction ? within(pqxx::work(connection.link)) : within(pqxx::nontransaction(connection.link));
  }

  std::unique_ptr<Connection> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  void put_back(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  std::string url_;
  std::counting_semaphore<> vacancies_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

Database::Database(std::string url, int most_connections)
    : pool_(std::make_unique<Pool>(std::move(url), most_connections)) {
  write(migrate);
}

Database::~Database() = default;

void Database::run(bool transaction, const std::function<void(Session&)>& work) {
  pool_->run(transaction, work);
}

pqxx::result Session::run(const std::string& sql, const pqxx::params& parameters) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    const std::string name = std::format("s{}", statements_.size());
    transaction_.conn().prepare(name, sql);
    found = statements_.emplace(sql, name).first;
  }
  return transaction_.exec(pqxx::prepped(found->second), parameters);
}

void Session::lock(const std::string& space, const std::string& key) {
  (*this)("SELECT pg_advisory_xact_lock($1)", static_cast<std::int64_t>(checksum("ballast/" + space + "/" + key)));
}

std::string bytes_of(std::string_view escaped) {
  const auto digit = [](char c) { return static_cast<unsigned>(c & 0xf) + (c > '9' ? 9U : 0U); };
  escaped.remove_prefix(2);  // \x
  std::string bytes(escaped.size() / 2, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<char>(digit(escaped[2 * i]) << 4U | digit(escaped[2 * i + 1]));
  return bytes;
}

std::string bytes_of(pqxx::field_ref field) {
  return bytes_of(field.view());
}

struct QueueListener::State {
  std::string url;
  std::optional<pqxx::connection> link;
};

QueueListener::QueueListener(std::string url) : state_(std::make_unique<State>(std::move(url))) {}

QueueListener::~QueueListener() = default;

void QueueListener::wait(std::chrono::milliseconds patience) {
  try {
    if (state_->link) {
      state_->link->await_notification(patience.count() / 1000, patience.count() % 1000 * 1000);
    } else {
      state_->link.emplace(connect(state_->url)).listen("ballast_jobs", [](const pqxx::notification&) {});
    }
  } catch (const pqxx::failure&) {  // the caller polls, and reports a database that is away
    state_->link.reset();
    std::this_thread::sleep_for(patience);
  }
}

}  // namespace ballast::store
