find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
hotfire_test(broker . hotfire::broker hotfire::world nlohmann_json::nlohmann_json ZLIB::ZLIB)
