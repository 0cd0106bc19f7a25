add_library(diecast_tbb_annotations OBJECT EXCLUDE_FROM_ALL tbb_annotations.cpp)
# Hidden, so that the library's calls to itself stay as they are.
target_compile_options(diecast_tbb_annotations PRIVATE -fvisibility=hidden)
target_link_libraries(diecast_tbb_annotations PRIVATE TBB::tbb)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  target_link_libraries(diecast_layout INTERFACE $<TARGET_OBJECTS:diecast_tbb_annotations>)
endif()
