import sys

import toy
from model import Net

net = Net()
weights = [net.block.scale.weight]
optimizer = toy.SGD(weights, 0.1)
index = toy.Tensor([1, 2, 3, 4], "int64")
for step in range(int(sys.argv[1])):
    x = toy.noise(4)
    net(x, index)
    optimizer(toy.grad(lambda: net(x, index), weights))
    print("step", step, flush=True)
