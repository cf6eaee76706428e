wilco_skip_if_client_only()
find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)
foreach(part core sqlite3 postgresql)
  find_library(SOCI_${part}_LIBRARY soci_${part} REQUIRED)
  list(APPEND soci ${SOCI_${part}_LIBRARY})
endforeach()
wilco_library(wilco_control_store
  PUBLIC wilco_control_core wilco_posix Threads::Threads
  PRIVATE ${soci} PostgreSQL::PostgreSQL ${SQLite3_LIBRARIES} nlohmann_json::nlohmann_json)
# That check needs type information which SOCI does not export.
target_compile_options(wilco_control_store PUBLIC -fno-sanitize=vptr)
