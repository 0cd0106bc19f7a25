file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(diecast_service_bench ${sources})
target_compile_options(diecast_service_bench PRIVATE -O0)
target_link_libraries(diecast_service_bench PRIVATE diecast_commands diecast_cluster_rig)
