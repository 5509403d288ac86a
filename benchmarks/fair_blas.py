"""Import this before NumPy. Set, these variables pin the peers' OpenBLAS to a slower kernel."""

import os

for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)
