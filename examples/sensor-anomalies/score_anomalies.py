"""Scores anomalies.csv against labelled windows of time, in the form that NAB gives them."""

import bx
import numpy as np

flagged = bx.read_table("anomalies.csv")["time"]
windows = bx.read_table("anomaly_windows.csv")

hits = [flagged.between(window.window_start, window.window_end) for window in windows.itertuples()]
inside = int(np.any(hits, axis=0).sum())
found = sum(hit.any() for hit in hits)

print(f"Precision {inside / len(flagged):.3f}: {inside} of {len(flagged)} flags are in a window.")
print(f"Recall {found / len(windows):.3f}: {found} of {len(windows)} windows hold a flag.")
