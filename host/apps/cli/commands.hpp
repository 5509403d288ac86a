// A new command is one file, and one row here.
#pragma once
#include <array>

#include "host/apps/cli/arguments.hpp"

namespace tessera::cli {

action kmeans_command(arguments& args);
action predict_command(arguments& args);
action convert_command(arguments& args);
action filter_command(arguments& args);
action transpose_command(arguments& args);
action mahout_command(arguments& args);
action info_command(arguments& args);
action check_command(arguments& args);

inline constexpr auto commands = std::to_array<command>({
    {"kmeans", "Cluster the rows of one or more files", kmeans_command},
    {"predict", "Label rows with their nearest centers", predict_command},
    {"convert", "Write a table in another format", convert_command},
    {"filter", "Filter an image, or each plane of an array", filter_command},
    {"transpose", "Reorder the axes of an array", transpose_command},
    {"mahout", "Mahout's kmeans, clusterdump and seqdumper, with its flags and files", mahout_command},
    {"info", "Describe the devices and the build, or how a file is understood", info_command},
    {"check", "Run every family of kernels on each device, against the CPU's bits", check_command},
});

}  // namespace tessera::cli
