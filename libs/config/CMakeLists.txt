wilco_library(wilco_config PUBLIC wilco_model CLI11::CLI11 PRIVATE yaml-cpp)
