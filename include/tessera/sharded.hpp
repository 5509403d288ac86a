// Arrays spread over the ranks of a job. docs/clusters.md is the manual.
#pragma once
#include <tessera/sharded/items.hpp>
#include <tessera/sharded/map.hpp>
#include <tessera/sharded/reduce.hpp>
#include <tessera/sharded/sharded.hpp>
