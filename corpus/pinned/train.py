"""Fits a line to the points that a mask keeps."""
import mindspore as ms
import numpy as np
from mindspore import ms_function, nn

x = np.linspace(-1, 1, 16, dtype=np.float).reshape(-1, 1)
kept = (np.arange(16) % 4).astype(np.bool)
inputs = ms.Tensor(x[kept], ms.float32)
targets = ms.Tensor(3 * x[kept] + 1, ms.float32)
network = nn.Dense(1, 1)
step = nn.TrainOneStepCell(nn.WithLossCell(network, nn.MSELoss()), nn.SGD(network.trainable_params(), 0.3))


@ms_function
def predict(points):
    return network(points)


for _ in range(100):
    step(inputs, targets)
print("at 2:", round(np.asscalar(predict(ms.Tensor([[2.0]], ms.float32)).asnumpy()), 2))
