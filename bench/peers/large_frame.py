"""100 MB of numbers that do not compress. Both sides of the restore benchmark run this."""

import numpy as np
import pandas as pd

df = pd.DataFrame(np.random.default_rng(1).random((1_250_000, 10)), columns=list("abcdefghij"))
