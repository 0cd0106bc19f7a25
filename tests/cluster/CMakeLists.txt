# Real servers, HAProxy and PostgreSQL on loopback, for these tests and for bench/service.
file(GLOB sources CONFIGURE_DEPENDS rig/*.cpp)
add_library(diecast_cluster_rig STATIC ${sources} ../server/harness.cpp)
target_compile_options(diecast_cluster_rig PRIVATE -O0)
target_compile_definitions(diecast_cluster_rig PUBLIC DIECAST_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(diecast_cluster_rig PUBLIC diecast_server diecast_test_support PkgConfig::pictures PRIVATE spdlog::spdlog)
add_dependencies(diecast_cluster_rig diecast)

diecast_test_program(cluster_tests diecast_cluster_rig)
target_compile_options(cluster_tests PRIVATE -O0)
