# With CMakeLists.txt, this folder marks the root.
