"""Parsing without torch: model folders, pieces, the ONNX backend and `Parser`."""
