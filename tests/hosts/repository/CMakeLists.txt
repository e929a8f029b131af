# A made-up operator repository, laid out as the real ones are. It is never built with CMake.
