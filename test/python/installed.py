"""Checks an installed wheel where there is no PyTorch. Its argument is gather.mlir, compiled."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import distrt
import numpy as np

package = Path(distrt.__file__).parent
assert package.is_relative_to(sys.prefix) and not importlib.util.find_spec("torch")
assert (package / "py.typed").exists()

libraries = [path for path in package.glob("lib/**/*.so*") if path.suffix != ".copyright"]
for library in libraries:
    listing = subprocess.run(["ldd", library], capture_output=True, text=True, check=True).stdout
    for name, path in re.findall(r"(\S+) => (\S+)", listing):
        assert name in ("libc.so.6", "libm.so.6") or path.startswith(str(package)), listing

program = distrt.Program(sys.argv[1])
whole = np.arange(12, dtype=np.float32).reshape(3, 4)
[results] = program.run([half.copy() for half in np.hsplit(whole, 2)])
np.testing.assert_equal(results, [whole] * program.world_size)
print("the wheel works, with", *sorted(path.name for path in libraries))
