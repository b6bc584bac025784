"""温度换算：用一个全连接层学习摄氏度到华氏度的关系。"""
from mindspore import nn


def build():
    # 一个输入，一个输出
    return nn.Dense(1, 1)
