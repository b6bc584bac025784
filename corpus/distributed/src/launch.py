"""Prepares this process for its part in the job."""
import mindspore as ms
from mindspore.communication import get_group_size, get_rank, init


def set_up(args):
    """Returns the rank of this process and the number of ranks."""
    ms.set_context(mode=ms.GRAPH_MODE, device_target=args.device_target, device_id=args.device_id)
    if args.device_target == 'Ascend':
        ms.set_context(max_device_memory='30GB')
        ms.set_context(ascend_config={'precision_mode': 'allow_fp32_to_fp16'})
    if not args.distributed:
        return 0, 1

    init()
    ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.DATA_PARALLEL, gradients_mean=True)
    return get_rank(), get_group_size()
