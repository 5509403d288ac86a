#pragma once
#include "host/apps/cli/arguments.hpp"

namespace tessera::cli {

action mahout_kmeans_command(arguments& args);
action clusterdump_command(arguments& args);
action seqdumper_command(arguments& args);

}  // namespace tessera::cli
