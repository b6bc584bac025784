import mindspore as ms
from mindspore import nn, ops


class Buckets(nn.Cell):
    """Gives each pair of neighbouring positions one number."""

    def __init__(self, width):
        super().__init__()
        self.width = width

    def construct(self, x, positions):
        buckets = positions / self.width
        return x + buckets.astype(ms.float32)


class Block(nn.Cell):
    def __init__(self, features):
        super().__init__()
        self.dense = nn.Dense(features, features, weight_init="he_uniform")
        self.buckets = Buckets(2)
        self.dropout = nn.Dropout(p=0.3)

    def construct(self, x, positions):
        return self.dropout(ops.tanh(self.buckets(self.dense(x), positions)))


class Classifier(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = nn.SequentialCell(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.Flatten())
        self.block = Block(32)
        self.head = nn.Dense(32, 3)

    def construct(self, images, positions):
        return self.head(self.block(self.stem(images), positions))
