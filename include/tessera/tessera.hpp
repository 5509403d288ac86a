#pragma once
#include <tessera/device.hpp>
#include <tessera/element.hpp>
#include <tessera/error.hpp>
#include <tessera/io.hpp>
#include <tessera/kmeans.hpp>
#include <tessera/matrix.hpp>
#include <tessera/source.hpp>
