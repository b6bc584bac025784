"""Measures the accuracy of a checkpoint."""
from mindspore import context, load_checkpoint, nn
from mindspore.train import Model

from src.config import config
from src.dataset import create_dataset
from src.network import Classifier


def evaluate():
    context.set_context(mode=context.GRAPH_MODE,
                        device_target=config.device_target,
                        device_id=config.device_id)

    network = Classifier()
    load_checkpoint(config.checkpoint, network)
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    model = Model(network, loss, metrics={"accuracy"})
    print(model.eval(create_dataset(256, config.batch_size, seed=1)))


if __name__ == "__main__":
    evaluate()
