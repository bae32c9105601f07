"""Usage: regular_weight.py VARIABLE_FONT OUTPUT

matplotlib draws a variable font at its default weight, which for Noto Sans CJK is a hairline, and
warns about it. HarfBuzz makes a regular font out of it in under a second.
"""

import sys
from pathlib import Path

import uharfbuzz

REGULAR = 400

source, output = sys.argv[1:]
face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(source))
wanted = uharfbuzz.SubsetInput()
wanted.keep_everything()
if not wanted.pin_axis_location(face, "wght", REGULAR):
    sys.exit(f"{source} has no weight axis")
Path(output).write_bytes(uharfbuzz.subset(face, wanted).blob.data)
