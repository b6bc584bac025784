"""Trains the classifier and saves a checkpoint."""
import mindspore as ms
from mindspore import nn
from mindspore.train import LossMonitor, Model

from src.config import config
from src.dataset import create_dataset
from src.network import Classifier


def train():
    target = config.device_target
    ms.set_context(mode=ms.GRAPH_MODE, device_target=target, save_graphs=False)
    if target == "Ascend":
        ms.set_context(device_id=config.device_id)
    ms.set_context(deterministic="ON")  # the same loss on every run
    ms.set_seed(1)

    dataset = create_dataset(512, config.batch_size, seed=0)
    network = Classifier()
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    optimizer = nn.Momentum(network.trainable_params(), config.lr, 0.9)
    model = Model(network, loss, optimizer)
    model.train(config.epochs, dataset, callbacks=[LossMonitor(dataset.get_dataset_size())])
    ms.save_checkpoint(network, config.checkpoint)


if __name__ == "__main__":
    train()
