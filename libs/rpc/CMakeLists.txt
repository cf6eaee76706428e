wilco_skip_if_client_only()
pkg_check_modules(grpc REQUIRED IMPORTED_TARGET GLOBAL grpc++)
wilco_library(wilco_rpc PUBLIC wilco_protos wilco_model wilco_room wilco_config wilco_crypto PkgConfig::grpc Threads::Threads)
# Debian's Abseil includes <ciso646>, which now warns.
target_compile_options(wilco_rpc PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-cpp>)
