cmake_minimum_required(VERSION 3.25)
project(hello LANGUAGES CXX)

find_package(hotfire REQUIRED)
add_executable(hello hello.cc)
target_link_libraries(hello PRIVATE hotfire::sim)
