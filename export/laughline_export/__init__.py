"""Runs on a workstation: corpora, training, evaluation and ONNX export."""
