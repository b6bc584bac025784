import argparse

import mindspore as ms
import numpy as np
from mindspore import nn
from model import Classifier


class WithLoss(nn.Cell):
    def __init__(self, network):
        super().__init__()
        self.network = network
        self.loss = nn.CrossEntropyLoss()

    def construct(self, images, positions, labels):
        return self.loss(self.network(images, positions), labels)


def batch(dtype):
    images = np.random.rand(8, 1, 4, 4).astype("float32")
    positions = np.random.randint(0, 5, (8, 32)).astype(dtype)
    labels = np.random.randint(0, 3, 8).astype("int32")
    return ms.Tensor(images), ms.Tensor(positions), ms.Tensor(labels)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--graph", action="store_true")
    parser.add_argument("--positions", default="float32", help="their dtype")
    parser.add_argument("--steps", type=int, default=20)
    args = parser.parse_args()
    ms.set_context(mode=ms.GRAPH_MODE if args.graph else ms.PYNATIVE_MODE)

    network = Classifier()
    schedule = nn.ExponentialDecayLR(0.01, 0.9, 2)
    step = nn.TrainOneStepCell(WithLoss(network), nn.Adam(network.trainable_params(), schedule))
    step.set_train()
    for _ in range(args.steps):
        loss = step(*batch(args.positions))
    print("loss", loss)
    network.set_train(False)
    print("classes", network(*batch(args.positions)[:2]).argmax(1))


if __name__ == "__main__":
    main()
