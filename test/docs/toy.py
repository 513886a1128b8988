import numpy as np

import plait  # noqa: F401

lat, lon = np.array([48.9, 40.7]), np.array([2.4, -74.0])
