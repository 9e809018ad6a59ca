import shutil
import subprocess
import sys
from pathlib import Path

import mixviz

PROGRAM = """
import numpy as np
from mixviz.engine.kernels.nearest import centres_of
print(centres_of(np.array([[1.0], [2.0], [3.0]]), np.array([[[0.0, 3.0]]]))[0].item())
"""


def test_a_cached_kernel_follows_a_helper_in_another_file(tmp_path):
    copy = tmp_path / "mixviz"
    shutil.copytree(Path(mixviz.__file__).parent, copy, ignore=shutil.ignore_patterns("__pyc*"))

    def centre():
        return float(subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path))

    assert centre() == 2
    with (copy / "engine/kernels/members.py").open("a") as helpers:
        helpers.write("\n@inlined\ndef origin_of(X, a):\n    return 7.0\n")
    assert centre() == 7
