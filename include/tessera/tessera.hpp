#pragma once
#include <tessera/array.hpp>
#include <tessera/device.hpp>
#include <tessera/element.hpp>
#include <tessera/error.hpp>
#include <tessera/kmeans.hpp>
#include <tessera/matrix.hpp>
