"""Exports the checkpoint as MindIR."""
import mindspore as ms
import numpy as np
from mindspore import nn

ms.set_context(mode=ms.GRAPH_MODE, device_target='CPU', max_call_depth=2000)

network = nn.Dense(4, 1)
ms.load_checkpoint('line.ckpt', network)
ms.export(network, ms.Tensor(np.zeros((1, 4), np.float32)), file_name='line', file_format='MINDIR')
