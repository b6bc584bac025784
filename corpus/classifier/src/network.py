"""A perceptron with one hidden layer."""
from mindspore import nn


class Classifier(nn.Cell):
    def __init__(self, hidden=16, classes=3):
        super().__init__()
        self.layers = nn.SequentialCell(nn.Dense(2, hidden), nn.ReLU(), nn.Dense(hidden, classes))

    def construct(self, x):
        return self.layers(x)
