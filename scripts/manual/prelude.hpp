// What the manual's fragments take for granted. check_snippets.py makes each a member function of a
// class that derives from `Reader`.
#pragma once

#include <cmath>
#include <fstream>
#include <iostream>

#include <weft/opencl.hpp>
#include <weft/weft.hpp>

struct Reader {
  weft::Graph graph;
  weft::GraphContext context;
  weft::Model model;
  weft::Session session;
  weft::Weights weights;
  weft::Value x;
  std::vector<float> pixels, scores;
};
