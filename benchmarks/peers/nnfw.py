"""A model behind the C API, from a module that has it linked in."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from case import Array

TYPES = {"f4": 0, "i4": 1, "b1": 3, "u1": 4, "i8": 5, "i1": 6}


class NnfwSession:
    """Reads `inputs` in place, and writes to arrays of its own that are like `outputs`."""

    def __init__(
        self, module: ctypes.CDLL, model: Path, inputs: Sequence[Array], outputs: Sequence[Array]
    ) -> None:
        self.module = module
        self.handle = ctypes.c_void_p()
        self.outputs = [np.zeros_like(array) for array in outputs]
        module.nnfw_create_session(ctypes.byref(self.handle))
        self.call(module.nnfw_load_model_from_file, bytes(model))
        self.call(module.nnfw_set_default_backend, b"cpu")
        self.call(module.nnfw_prepare)
        ports = [(module.nnfw_set_input, inputs), (module.nnfw_set_output, self.outputs)]
        for bind, arrays in ports:
            for index, array in enumerate(arrays):
                buffer = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
                self.call(bind, index, TYPES[array.dtype.str[1:]], *buffer)

    def __del__(self) -> None:
        self.module.nnfw_close_session(self.handle)

    def call(self, function: Any, *arguments: Any) -> None:
        if function(self.handle, *arguments) != 0:
            text = ctypes.create_string_buffer(1000)
            self.module.nnfw_get_last_error_message(self.handle, text, ctypes.c_size_t(len(text)))
            raise RuntimeError(text.value.decode())

    def run(self) -> None:
        self.call(self.module.nnfw_run)

    def results(self) -> list[Array]:
        self.run()
        return self.outputs
