cmake_minimum_required(VERSION 3.16)
project(best_of_two LANGUAGES CXX)

find_package(riskbound REQUIRED)
add_executable(best_of_two best_of_two.cpp)
target_link_libraries(best_of_two PRIVATE riskbound::riskbound)
