"""Loads Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017; MIT licence) for the other examples.

Install it with `sudo apt-get install dataset-fashion-mnist`, or set FASHION_MNIST to a directory
that holds its four gzipped IDX files.
"""

import gzip
import os
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

DIRECTORY = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
FOOTWEAR = (5, 7, 9)  # Sandal, sneaker and ankle boot.


def _read_idx(name: str) -> NDArray[np.uint8]:
    path = DIRECTORY / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: sudo apt-get install dataset-fashion-mnist")
    content = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape).copy()


def load(part: Literal["train", "test"]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Images of shape (n, 28, 28) with pixels from 0 to 255, and their classes from 0 to 9.

    There are 60,000 to train on and 10,000 to test on.
    """
    prefix = {"train": "train", "test": "t10k"}[part]
    return _read_idx(f"{prefix}-images-idx3-ubyte.gz"), _read_idx(f"{prefix}-labels-idx1-ubyte.gz")
