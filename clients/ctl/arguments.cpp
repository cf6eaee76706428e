#include "clients/ctl/arguments.h"

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>

#include "clients/ctl/format.h"
#include "libs/config/files.h"
#include "libs/model/text.h"

namespace wilco::ctl {
namespace {

std::string check_utf8(const std::string& text) {
  return model::is_utf8(text) ? "" : "it is not valid UTF-8";
}

}  // namespace

CLI::Option* add_text(CLI::App& command, const std::string& name, std::string* field,
                      const std::string& help) {
  return command.add_option(name, *field, help)->check(check_utf8);
}

CLI::Option* add_texts(CLI::App& command, const std::string& name,
                       google::protobuf::RepeatedPtrField<std::string>* field, const std::string& help) {
  const auto take = [field](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      if (!text.empty()) *field->Add() = text;
    }
    return true;
  };
  CLI::Option* option = command.add_option(name, take, help)->check(check_utf8)->take_all()->type_name("ID");
  return option->get_positional() ? option->expected(1, -1)->allow_extra_args()
                                  : option->delimiter(',')->type_name("ID,...");
}

CLI::Option* add_choice(CLI::App& command, const std::string& name,
                        const google::protobuf::EnumDescriptor& values, std::string_view prefix,
                        const std::string& help, std::function<void(int)> take) {
  std::map<std::string, int> numbers;
  for (int i = 1; i < values.value_count(); ++i)
    numbers[short_name(values.value(i)->name(), prefix)] = values.value(i)->number();
  const auto take_all = [numbers, take = std::move(take)](const CLI::results_t& texts) {
    for (const std::string& text : texts) take(numbers.at(text));
    return true;
  };
  return command.add_option(name, take_all, help)->transform(CLI::IsMember(numbers, CLI::ignore_case));
}

void add_room(CLI::App& command, std::string* field) {
  add_text(command, "ROOM", field, "The room's name")->required();
}
void add_player(CLI::App& command, std::string* field) {
  add_text(command, "PLAYER", field, "The player's id")->required();
}

Status read_json_file(const std::string& path, rpc::Message& request) {
  auto text = config::read_small_file(path);
  WILCO_TRY(text);
  const std::unique_ptr<rpc::Message> read(request.New());
  const auto status =
      google::protobuf::util::JsonStringToMessage(std::string(model::trimmed(*text)), read.get());
  if (!status.ok()) return invalid_argument(fmt::format("{}: {}", path, std::string(status.message())));
  read->MergeFrom(request);  // The command line wins.
  request.CopyFrom(*read);
  return {};
}

}  // namespace wilco::ctl
