import numpy as np
import pytest


@pytest.fixture
def points():
    """Six blobs of whole numbers, which every element type holds exactly."""
    random = np.random.default_rng(1)
    return (random.integers(0, 6, (300, 1)) * 20 + random.integers(0, 8, (300, 5))).astype(np.float64)
