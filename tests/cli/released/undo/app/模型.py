# coding: gbk
# 训练
import mindspore as ms
ms.set_device("CPU")
