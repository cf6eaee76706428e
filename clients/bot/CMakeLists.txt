wilco_program(wilco-bot wilco::sdk wilco::files CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt)
