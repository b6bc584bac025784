import mindspore as ms
ms.set_context(device_target="CPU")
ms.set_context(check_bprop=True)
