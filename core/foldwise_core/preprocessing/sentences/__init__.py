"""Free text as sentence embeddings, from a pretrained model that onnxruntime runs."""
