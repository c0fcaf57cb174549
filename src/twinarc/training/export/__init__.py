"""From a run to a model folder: ONNX, quantising and calibrating."""
