wilco_skip_if_client_only()
wilco_public_library(game "Wilco for game servers"
  PRIVATE wilco_rpc
  NEEDS grpc++ protobuf yaml-cpp libcrypto fmt)

# Its types are the model's own. Users get links to those few headers, and not the project's root.
set(headers clients/game/game.h libs/model/net.h libs/model/position.h libs/model/result.h)
foreach(header IN LISTS headers)
  cmake_path(GET header PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/${folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${CMAKE_CURRENT_BINARY_DIR}/include/${header} SYMBOLIC)
endforeach()
target_include_directories(wilco_game INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/include)
set_target_properties(wilco_game PROPERTIES WILCO_LINKED_HEADERS "${headers}")
