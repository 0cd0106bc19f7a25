find_package(PNG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(diecast_test_support STATIC ${sources})
target_link_libraries(diecast_test_support PUBLIC diecast_layout GTest::gtest PRIVATE PNG::PNG)
set_source_files_properties(test_postgres.cpp PROPERTIES COMPILE_DEFINITIONS
  "DIECAST_POSTGRES_SCRIPT=\"${CMAKE_CURRENT_SOURCE_DIR}/postgres\";DIECAST_POSTGRES_CACHE=\"${CMAKE_CURRENT_BINARY_DIR}\"")
