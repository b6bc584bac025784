import mindspore as ms
ms.set_device("CPU")
