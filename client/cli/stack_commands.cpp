#include <google/protobuf/struct.pb.h>

#include "client/cli/output.h"
#include "client/stack/stack.h"

namespace ballast::cli {
namespace {

void print_facts(const GlobalOptions& globals, const std::vector<std::pair<std::string, std::string>>& facts) {
  google::protobuf::Struct message;
  for (const auto& [name, value] : facts) (*message.mutable_fields())[name].set_string_value(value);
  if (printed_as_json(globals, message)) return;
  for (const auto& [name, value] : facts) print_fact(name, value);
}

class Up final : public Command {
  std::vector<Option> options() override {
    return {{"--no-trainer", &no_trainer_, "Leave jobs to trainers that run elsewhere"},
            {"--database-only", &database_only_, "Start nothing else, as for restoring a backup"}};
  }

  void run(const GlobalOptions& globals) override {
    using stack::Parts;
    const stack::Stack local(stack::default_home());
    local.up(database_only_ ? Parts::database : no_trainer_ ? Parts::server : Parts::trainer);
    const auto addresses = local.addresses();
    print_facts(globals, {{"home", local.home()},
                          {"server", addresses ? addresses->server : "not running"},
                          {"token_file", local.token_file()},
                          {"metrics", addresses ? "http://" + addresses->metrics + "/metrics" : "not running"},
                          {"trainer", local.process("trainer") ? "running" : "not running"}});
  }

  bool no_trainer_ = false;
  bool database_only_ = false;
};

class Down final : public Command {
  void run(const GlobalOptions& globals) override {
    const stack::Stack local(stack::default_home());
    local.down();
    print_facts(globals, {{"stopped", local.home()}});
  }
};

}  // namespace

std::vector<CommandEntry> stack_commands() {
  return {entry<Up>("up", "Start a private PostgreSQL, a server and a trainer under $BALLAST_HOME"),
          entry<Down>("down", "Stop them; the data stays")};
}

}  // namespace ballast::cli
