import subprocess
import sys

# In a process of its own, where no other test has called a kernel.
PROGRAM = """
import importlib, pkgutil
from mixviz.warm_up import warm_up
from mixviz.engine import kernels

warm_up()
for found in pkgutil.iter_modules(kernels.__path__, kernels.__name__ + "."):
    for name, value in vars(importlib.import_module(found.name)).items():
        if getattr(value, "targetoptions", {}).get("nogil") and not value.signatures:
            print(found.name, name)
"""


def test_no_kernel_is_left_for_a_visitor_to_compile():
    cold = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (cold.stdout, cold.stderr) == ("", "")
