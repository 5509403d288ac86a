// Arrays spread over the ranks of a job. docs/distributed.md is the manual.
#pragma once
#include <tessera/sharded/items.hpp>
#include <tessera/sharded/map.hpp>
#include <tessera/sharded/reduce.hpp>
#include <tessera/sharded/sharded.hpp>
