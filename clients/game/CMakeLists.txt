wilco_skip_if_client_only()
wilco_library(wilco_game PUBLIC wilco_model PRIVATE wilco_rpc)
add_library(wilco::game ALIAS wilco_game)
