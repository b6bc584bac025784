"""训练模型并保存权重。"""
import mindspore as ms
import numpy as np
from mindspore import nn

from model import build

# 运行环境
ms.set_context(
    mode=ms.PYNATIVE_MODE,  # 动态图，便于调试
    device_target="CPU",  # 有显卡时改为 "GPU"
    pynative_synchronize=True,  # 同步执行，报错位置更准确
)

celsius = np.linspace(-1, 1, 64, dtype=np.float32).reshape(-1, 1)
data = ms.dataset.NumpySlicesDataset((celsius, celsius * 1.8 + 32), ["x", "y"]).batch(8)
net = build()
ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1)).train(10, data)
ms.save_checkpoint(net, "temperature.ckpt")
print("训练完成")
