// The whole graph API. OpenCL's own types are apart, in <weft/opencl.hpp>.
#pragma once

#include <weft/error.hpp>
#include <weft/graph.hpp>
#include <weft/import.hpp>
#include <weft/layer.hpp>
#include <weft/nodes/attention.hpp>
#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/detection.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/fourier.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/nodes/normalize.hpp>
#include <weft/nodes/pool.hpp>
#include <weft/nodes/recurrent.hpp>
#include <weft/nodes/reduce.hpp>
#include <weft/nodes/sampling.hpp>
#include <weft/nodes/typed.hpp>
#include <weft/npy.hpp>
#include <weft/session.hpp>
#include <weft/support.hpp>
#include <weft/verify.hpp>
#include <weft/weights.hpp>
