find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Protobuf REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(pictures REQUIRED IMPORTED_TARGET GLOBAL libdeflate libturbojpeg libwebp qrcodegencpp x264)
pkg_check_modules(ffmpeg REQUIRED libavcodec libavutil)  # Headers only: codec/ffmpeg.cpp loads the library.
find_package(PostgreSQL REQUIRED)
find_library(soci_postgresql soci_postgresql REQUIRED)
find_library(prometheus_core prometheus-cpp-core REQUIRED)
find_library(soci_core soci_core REQUIRED)
find_library(soci_sqlite3 soci_sqlite3 REQUIRED)

# What all commands share, the server's included.
file(GLOB sources CONFIGURE_DEPENDS base/*.cpp chip/*.cpp)
add_library(diecast_chip STATIC ${sources})
target_link_libraries(diecast_chip PUBLIC diecast_renderer
                      PRIVATE OpenSSL::Crypto PkgConfig::pictures protobuf::libprotobuf-lite TBB::tbb spdlog::spdlog ZLIB::ZLIB)

# What decides the next picture, without sockets, threads or codecs. The fuzzer links this alone.
file(GLOB sources CONFIGURE_DEPENDS steering/*.cpp)
add_library(diecast_steering STATIC ${sources})
target_link_libraries(diecast_steering PUBLIC diecast_protocol diecast_layout)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "^${CMAKE_CURRENT_SOURCE_DIR}/(base|chip|cli|steering)/")
# serving/serve_command.cpp also needs diecast_web_assets, which the tests are spared from building.
add_library(diecast_server STATIC ${sources})
# The hot loops are in the libraries, and Beast compiles much sooner this way.
target_compile_options(diecast_server PRIVATE -O1)
set_source_files_properties(api/metrics_routes.cpp PROPERTIES
  COMPILE_DEFINITIONS DIECAST_VERSION="${PROJECT_VERSION}")
target_include_directories(diecast_server SYSTEM PRIVATE ${ffmpeg_INCLUDE_DIRS})
target_link_libraries(
  diecast_server
  PUBLIC diecast_steering diecast_chip
  PRIVATE Boost::headers Boost::url OpenSSL::SSL PkgConfig::pictures ${prometheus_core} ${soci_core} ${soci_sqlite3} ${soci_postgresql}
          nlohmann_json::nlohmann_json spdlog::spdlog TBB::tbb Threads::Threads ${CMAKE_DL_LIBS}
          ${PostgreSQL_LIBRARIES})
set_source_files_properties(storage/postgres.cpp storage/postgres_session.cpp storage/postgres_url.cpp
  PROPERTIES INCLUDE_DIRECTORIES "${PostgreSQL_INCLUDE_DIRS}")

add_subdirectory(cli)
