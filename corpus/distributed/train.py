"""Fits a line. For several cards: msrun --worker_num=8 train.py --distributed"""
import argparse

import mindspore as ms
import numpy as np
from mindspore import nn

from src.launch import set_up


def create_dataset(rank, ranks):
    x = np.random.default_rng(0).normal(size=(1024, 4)).astype(np.float32)
    y = x.sum(axis=1, keepdims=True)
    return ms.dataset.NumpySlicesDataset((x, y), ['x', 'y'], num_shards=ranks, shard_id=rank).batch(32)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--device_target', default='Ascend')
    parser.add_argument('--device_id', type=int, default=0)
    parser.add_argument('--distributed', action='store_true')
    rank, ranks = set_up(parser.parse_args())

    network = nn.Dense(4, 1)
    model = ms.Model(network, nn.MSELoss(), nn.SGD(network.trainable_params(), 0.05))
    model.train(2, create_dataset(rank, ranks))
    if rank == 0:
        ms.save_checkpoint(network, 'line.ckpt')


if __name__ == '__main__':
    main()
