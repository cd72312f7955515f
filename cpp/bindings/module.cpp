// Thin bindings. face3dx.geometry checks values and words the errors; here, only what keeps
// memory safe is checked again. They are one unit, as pybind11 is slow to compile.
#include "distances.hpp"
#include "face3dx/runtime.hpp"
#include "images.hpp"
#include "points.hpp"
#include "surfaces.hpp"
#include "text.hpp"

using namespace face3dx;
using namespace face3dx::bindings;

PYBIND11_MODULE(_core, module) {
  set_interrupt_check([] {
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  module.def("instruction_sets", instruction_sets);
  module.def("instruction_set", instruction_set);
  module.def("use_instruction_set", use_instruction_set);
  bind_points(module);
  bind_neighbours(module);
  bind_surfaces(module);
  bind_images(module);
  bind_distances(module);
  bind_text(module);
}
