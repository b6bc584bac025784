# -*- coding: gbk -*-
"""加载权重并预测。"""
from mindspore import Tensor, context, load_checkpoint

from model import build

# 推理只用一个设备
context.set_context(device_target="CPU", device_id=0)

net = build()
load_checkpoint("temperature.ckpt", net)
print("华氏度：", net(Tensor([[25.0]])))
