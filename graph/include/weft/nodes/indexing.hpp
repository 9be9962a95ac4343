#pragma once

#include <weft/value.hpp>
