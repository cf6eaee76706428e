wilco_skip_if_client_only()
wilco_program(wilcoctl wilco_rpc wilco_config)
# It spends its time waiting, and CLI11 is slow to optimise.
target_compile_options(wilcoctl PRIVATE $<$<CONFIG:Release>:-O0>)
