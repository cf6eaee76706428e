#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "libs/rpc/client.h"

namespace wilco::ctl {

// Options that write straight into a request.
CLI::Option* add_text(CLI::App& command, const std::string& name, std::string* field,
                      const std::string& help);
CLI::Option* add_texts(CLI::App& command, const std::string& name,
                       google::protobuf::RepeatedPtrField<std::string>* field, const std::string& help);
// Takes a value of an enum by its short name.
CLI::Option* add_choice(CLI::App& command, const std::string& name,
                        const google::protobuf::EnumDescriptor& values, std::string_view prefix,
                        const std::string& help, std::function<void(int)> take);
void add_room(CLI::App& command, std::string* field);
void add_player(CLI::App& command, std::string* field);

// Reads a request that is written as the API's JSON.
Status read_json_file(const std::string& path, rpc::Message& request);

}  // namespace wilco::ctl
