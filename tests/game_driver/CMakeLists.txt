wilco_skip_if_client_only()
wilco_program(wilco_game_driver wilco::game)
set_target_properties(wilco_game_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
