add_subdirectory(style)

find_package(Vulkan REQUIRED COMPONENTS glslc)

# Only rays.comp runs faster for glslc's -O.
foreach(shader bin tile crowded survey trace rays)
  add_custom_command(
    OUTPUT ${shader}.spv.inc
    COMMAND Vulkan::glslc --target-env=vulkan1.2 -Werror -mfmt=c $<$<STREQUAL:${shader},rays>:-O> -I ${PROJECT_SOURCE_DIR} -MD -MF ${shader}.spv.d
            -o ${CMAKE_CURRENT_BINARY_DIR}/${shader}.spv.inc ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/${shader}.comp
    DEPENDS vulkan/${shader}.comp
    DEPFILE ${shader}.spv.d
    COMMAND_EXPAND_LISTS)
  list(APPEND shaders ${shader}.spv.inc)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp cpu/*.cpp pyramid/*.cpp rays/*.cpp scene/*.cpp space/*.cpp vulkan/*.cpp)
add_library(diecast_renderer STATIC ${sources} ${shaders})
target_link_libraries(diecast_renderer PUBLIC diecast_layout diecast_style
                      PRIVATE TBB::tbb spdlog::spdlog Vulkan::Headers ${CMAKE_DL_LIBS})
target_compile_options(diecast_renderer PRIVATE -fopenmp-simd)

# The kernel never reads errno or floating-point flags, and its loops vectorise only if the compiler knows that.
set_source_files_properties(cpu/kernel.cpp rays/tracer.cpp PROPERTIES COMPILE_OPTIONS
                            "-O3;-fno-tree-slp-vectorize;-fno-math-errno;-fno-trapping-math;-Wno-psabi")
set_source_files_properties(vulkan/gpu.cpp vulkan/gpu_scene.cpp vulkan/painter.cpp vulkan/workspace.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(diecast_kernel_avx2 OBJECT cpu/kernel.cpp rays/tracer.cpp)
  target_compile_definitions(diecast_kernel_avx2 PRIVATE DIECAST_BUILD=avx2)
  target_compile_options(diecast_kernel_avx2 PRIVATE -fopenmp-simd -mavx2 -mfma -mbmi -mbmi2 -mtune=znver3)
  target_sources(diecast_renderer PRIVATE $<TARGET_OBJECTS:diecast_kernel_avx2>)
endif()
