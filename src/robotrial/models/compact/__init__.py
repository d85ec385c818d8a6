"""Our own small policy, as it is served: ONNX, with no torch."""
