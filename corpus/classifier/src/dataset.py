"""Synthetic data, so that nothing has to be downloaded."""
import numpy as np
import mindspore.dataset as ds

CENTRES = np.array([[0, 2], [-2, -1], [2, -1]], np.float32)


def create_dataset(size, batch_size, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(len(CENTRES), size=size).astype(np.int32)
    points = CENTRES[labels] + rng.normal(size=(size, 2)).astype(np.float32)
    return ds.NumpySlicesDataset((points, labels), ["point", "label"], shuffle=False).batch(batch_size)
