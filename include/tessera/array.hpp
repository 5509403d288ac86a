// N-D arrays, cut into tiles and mapped on the CPU or a GPU. docs/arrays.md is the manual.
#pragma once
#include <tessera/array/array.hpp>
#include <tessera/array/chunked.hpp>
#include <tessera/array/file.hpp>
#include <tessera/array/filters.hpp>
#include <tessera/array/map.hpp>
#include <tessera/array/reduce.hpp>
#include <tessera/array/statistics.hpp>
