"""Run these with `tools/dev jax -m pytest test/jax`."""

import jax
import pytest

pytest.register_assert_rewrite("compare")
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_num_cpu_devices", 4)
