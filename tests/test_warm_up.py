import subprocess
import sys

# In a process of its own, where no other test has called a kernel.
PROGRAM = """
import importlib, pathlib
import mixviz
from mixviz.warm_up import warm_up

warm_up()
root = pathlib.Path(mixviz.__file__).parent
paths = [path for path in root.rglob("*.py") if b"@kernel" in path.read_bytes()]
assert paths
for path in paths:
    module = ".".join(path.relative_to(root.parent).with_suffix("").parts)
    for name, value in vars(importlib.import_module(module)).items():
        if getattr(value, "targetoptions", {}).get("nogil") and not value.signatures:
            print(module, name)
"""


def test_no_kernel_is_left_for_a_visitor_to_compile():
    cold = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (cold.stdout, cold.stderr) == ("", "")
