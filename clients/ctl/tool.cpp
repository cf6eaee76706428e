#include "clients/ctl/tool.h"

#include <fmt/core.h>

#include "clients/ctl/format.h"
#include "libs/model/text.h"
#include "libs/rpc/reflection.h"

namespace wilco::ctl {

CLI::App& Tool::command(CLI::App& parent, const std::string& name, const std::string& help, Action action) {
  return *parent.add_subcommand(name, help)->callback([this, action = std::move(action)] {
    action_ = action;
  });
}

Result<rpc::ControlClient*> Tool::client() {
  if (client_) return &*client_;
  if (credentials_file.empty()) {
    return invalid_argument(
        "give --credentials FILE or set WILCO_CREDENTIALS; control writes admin.yaml to its --state-dir");
  }
  auto credentials = config::load_credentials(credentials_file);
  WILCO_TRY(credentials);
  return &client_.emplace(*std::move(credentials));
}

Status Tool::call(const Message& request, Message& response) {
  const auto connected = client();
  WILCO_TRY(connected);
  WILCO_TRY((*connected)->call(request, response, std::chrono::ceil<std::chrono::milliseconds>(timeout)));
  pending = pending || rpc::is_pending(response);
  return {};
}

void Tool::show(const Message& response, const std::function<void()>& print) const {
  if (json()) return say(to_json(response));
  print();
}

void Tool::say(const std::string& line) { fmt::print("{}\n", model::printable(line)); }

}  // namespace wilco::ctl
