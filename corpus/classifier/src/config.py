"""Options shared by training and evaluation."""
import argparse


def parse_args():
    parser = argparse.ArgumentParser(description="Point classifier")
    parser.add_argument("--device_target", default="CPU", choices=["Ascend", "GPU", "CPU"])
    parser.add_argument("--device_id", type=int, default=0)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--batch_size", type=int, default=32)
    parser.add_argument("--lr", type=float, default=0.05)
    parser.add_argument("--checkpoint", default="classifier.ckpt")
    return parser.parse_args()


config = parse_args()
