// What most tests include besides.
#include <gtest/gtest.h>

#include "standard.hpp"
