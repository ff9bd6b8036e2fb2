# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/accesses FILE.cu
cmake_minimum_required(VERSION 3.13)
project(accesses CXX)
find_package(warpbank 0.1 REQUIRED)

add_executable(accesses accesses.cpp)
target_compile_features(accesses PRIVATE cxx_std_11)
target_link_libraries(accesses PRIVATE warpbank::warpbank)

add_executable(accesses_static accesses.cpp)
target_compile_features(accesses_static PRIVATE cxx_std_11)
target_link_libraries(accesses_static PRIVATE warpbank::static)
