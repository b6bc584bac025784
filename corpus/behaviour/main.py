"""Each cell relies on one meaning that MindSpore has changed since 2.0."""

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops


class Halves(nn.Cell):
    def construct(self, x, ids):
        return x + (ids / 2).astype(ms.float32)


class Lengths(nn.Cell):
    def construct(self, ids):
        return ids.sum(1)


class Strides(nn.Cell):
    def construct(self, ids):
        return ids.cumprod(1)


class Projection(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense = nn.Dense(4, 4)

    def construct(self, x):
        return self.dense(x.transpose(0, 1))


class Diagonal(nn.Cell):
    def construct(self, ids):
        return ids.trace()


class Repeats(nn.Cell):
    def __init__(self):
        super().__init__()
        self.is_close = ops.IsClose()

    def construct(self, x):
        roots = ops.sqrt(x - x.mean())
        return self.is_close(roots, roots)


class Window(nn.Cell):
    def construct(self, x, ids):
        return x * ops.clamp(ids, 1.5, 3.5).astype(ms.float32)


class Positions(nn.Cell):
    def construct(self):
        return ops.range(Tensor(0, ms.int32), Tensor(4, ms.int32), Tensor(1, ms.int32))


class Encoder(nn.Cell):
    def __init__(self):
        super().__init__()
        self.halves = Halves()
        self.projection = Projection()
        self.window = Window()

    def construct(self, x, ids):
        return self.window(self.projection(self.halves(x, ids)), ids)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.encoder = Encoder()
        self.lengths = Lengths()
        self.strides = Strides()
        self.diagonal = Diagonal()
        self.repeats = Repeats()
        self.positions = Positions()

    def construct(self, x, ids):
        x = self.encoder(x, ids)
        return self.lengths(ids), self.strides(ids), self.diagonal(ids), self.repeats(x), self.positions()


class Descent(nn.Optimizer):
    def construct(self, gradients):
        rate = self.get_lr()
        for weight, gradient in zip(self.parameters, gradients):
            ops.assign_sub(weight, rate * gradient)
        return True


class Offset(nn.Cell):
    def construct(self, x):
        total = Tensor(8.0)
        total += x
        return total * 1


class Compiled(nn.Cell):
    def __init__(self):
        super().__init__()
        self.offset = Offset()

    def construct(self, x):
        return self.offset(x.mean()) + x


def noise(*shape):
    return Tensor(np.random.randn(*shape).astype(np.float32))


ms.set_context(mode=ms.PYNATIVE_MODE)
net = Net()
optimizer = Descent([0.1, 0.05, 0.02], net.trainable_params())
for _ in range(3):
    net(noise(4, 4), Tensor(np.random.randint(1, 6, (4, 4)).astype(np.int32)))
    optimizer((noise(4, 4), noise(4)))

ms.set_context(mode=ms.GRAPH_MODE)
compiled = Compiled()
for _ in range(3):
    compiled(noise(4))
