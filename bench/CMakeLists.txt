find_package(Vulkan REQUIRED COMPONENTS glslc)

file(GLOB sources CONFIGURE_DEPENDS *.cpp crowds/*.cpp frames/*.cpp layouts/*.cpp socket/*.cpp)
foreach(shader triangles.vert triangles.frag)
  add_custom_command(
    OUTPUT ${shader}.inc
    COMMAND Vulkan::glslc -O -mfmt=num -o ${shader}.inc ${CMAKE_CURRENT_SOURCE_DIR}/frames/${shader}
    DEPENDS frames/${shader})
  list(APPEND sources ${shader}.inc)
endforeach()

add_executable(diecast_bench ${sources})
target_compile_options(diecast_bench PRIVATE -O1)
target_link_libraries(diecast_bench PRIVATE diecast_commands diecast_server diecast_test_support TBB::tbb Vulkan::Vulkan)

add_subdirectory(service)
