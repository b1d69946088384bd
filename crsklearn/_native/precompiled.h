// The headers that nearly every module includes. See meson.build.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ios>
#include <stdexcept>
#include <vector>
