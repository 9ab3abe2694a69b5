"""Rows that no method here trains: another tool's outputs, an ONNX network, or a saved model."""
