wilco_library(wilco_bench_common PUBLIC wilco_config wilco_loop nlohmann_json::nlohmann_json CLI11::CLI11)
