// What most tests include besides.
#include <gtest/gtest.h>

#include <weft/weft.hpp>

#include "library.hpp"
