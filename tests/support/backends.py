import numpy as np

from twinarc.backends.onnx import OnnxBackend
from twinarc.nn.parts import TorchBackend


class Comparing:
    """A backend that runs ONNX and torch on the same arrays, and holds them to each other."""

    def __init__(self, folder, run):
        self.onnx, self.torch = OnnxBackend(folder), TorchBackend(run.trained_parts())
        self.seen = set()

    def run(self, network, *inputs):
        found, expected = self.onnx.run(network, *inputs), self.torch.run(network, *inputs)
        for name in expected:
            np.testing.assert_allclose(found[name], expected[name], atol=1e-3, rtol=1e-4)
        self.seen.add(network)
        return found
