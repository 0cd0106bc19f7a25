find_program(NPM npm REQUIRED)
find_program(NODE NAMES node nodejs REQUIRED)

# npm writes this file last, so it marks a finished install.
set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${installed}
  COMMAND ${NPM} ci --include=dev --ignore-scripts --prefer-offline --loglevel=error
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing the web client's packages")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS public/* src/*.css src/*.svg src/*.ts src/*.tsx)
list(FILTER sources EXCLUDE REGEX "/src/generated/")
file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/protocol/*.proto)
set(site ${CMAKE_CURRENT_BINARY_DIR}/site)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${NPM} run --silent build -- --outDir ${site} --logLevel warn
  COMMAND ${NODE} embed.js ${site} ${embedded}
  DEPENDS ${installed} ${sources} bundling.ts embed.js head.html index.html library.html tsconfig.json vite.config.ts
          ${schemas}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building the web client"
  VERBATIM)

add_library(diecast_web_assets STATIC ${embedded})
