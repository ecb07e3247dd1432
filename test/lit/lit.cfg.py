"""Runs every .mlir and .test file below this directory, except those in Inputs directories."""

import os

import lit.formats  # type: ignore[import-not-found]

# lit provides it, and lit.site.cfg.py has filled in the paths.
config = globals()["config"]

config.name = "dist"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.substitutions.append(("%root", config.dist_source_dir))
config.substitutions.append(("%build", config.dist_binary_dir))
config.substitutions.append(("%python", config.dist_python))
config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.dist_binary_dir, "bin"),
        os.path.join(config.dist_binary_dir, "test", "bin"),
        config.llvm_tools_dir,
        config.environment["PATH"],
    ]
)
