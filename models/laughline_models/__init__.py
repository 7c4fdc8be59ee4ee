"""The shipped models: one folder for each kind, with its ONNX files and its card."""
