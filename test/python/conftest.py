"""Run these with `tools/dev torch -m pytest test/python`."""

import pytest
import torch
import torch._dynamo  # noqa: F401 - DTensor imports it on first use, in every forked rank

pytest.register_assert_rewrite("ranks")
torch.set_num_threads(1)  # a pool of threads would not survive a fork
