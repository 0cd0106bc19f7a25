diecast_test_program(server_tests diecast_server diecast_test_support PkgConfig::pictures spdlog::spdlog)
add_dependencies(server_tests diecast)

# What stores reviews and rights runs once more, on one PostgreSQL. The test of a full disk needs SQLite.
add_test(NAME server_tests:postgresql WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND server_tests
  --gtest_filter=Comments.*:Review.*:Sharing.*:Markers.*:Technologies.*:CompareAccess.*:Site.*:SignIn.*:Standings.*:AuditLog.*:Catalogues.*:Listings.*:Uploading.*-*FullDisk*:*QuietFolder*)
set_tests_properties(server_tests:postgresql PROPERTIES ENVIRONMENT DIECAST_TEST_DATABASE=postgresql COST 100)
