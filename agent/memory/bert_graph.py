"""Builds an ONNX graph from a BERT model's weights, with ONNX Runtime's transformer operators and 8-bit matrices.

The libraries that load or export such weights need PyTorch, which is too large an install for one small model.
"""

from typing import Any

import numpy as np
from gguf.utility import LocalTensor
from onnx import NodeProto, TensorProto, helper, numpy_helper

from agent.conversion import numbers

WORDS = "embeddings.word_embeddings.weight"
_FUSED = "com.microsoft"  # the domain of those operators
_MAX_WEIGHT = 63  # with the full byte range, sums of products overflow on CPUs that have only AVX2


def bert_graph(config: dict[str, Any], tensors: dict[str, LocalTensor], only_first: bool) -> bytes:
    """An ONNX model that maps token embeddings (`words`) and their positions (`places`) to hidden states.

    With `only_first` it gives just the first token's state, which saves most of the last layer's work.
    """
    graph = _Graph(tensors, config["layer_norm_eps"])
    skipped = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1  # RoBERTa counts from past padding
    places = numbers(tensors["embeddings.position_embeddings.weight"])[skipped:]
    places = places + numbers(tensors["embeddings.token_type_embeddings.weight"])[0]
    states = graph.add_and_norm(
        "embeddings", "words", graph.node("Gather", graph.constant(places), "places", domain="")
    )
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        keys, values = (graph.linear(f"{layer}.attention.self.{part}", states) for part in ("key", "value"))
        if only_first and number == config["num_hidden_layers"] - 1:
            states = graph.node("Gather", states, graph.constant(np.array([0], np.int64)), domain="", axis=1)
        queries = graph.linear(f"{layer}.attention.self.query", states)
        attended = graph.node("MultiHeadAttention", queries, keys, values, num_heads=config["num_attention_heads"])
        attended = graph.linear(f"{layer}.attention.output.dense", attended)
        states = graph.add_and_norm(f"{layer}.attention.output", attended, states)
        wide = graph.node("Gelu", graph.linear(f"{layer}.intermediate.dense", states))
        states = graph.add_and_norm(f"{layer}.output", graph.linear(f"{layer}.output.dense", wide), states)
    shape: list[int | str] = [1, "length", config["hidden_size"]]
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, shape),
        helper.make_tensor_value_info("places", TensorProto.INT64, shape[:2]),
    ]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)]
    whole = helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return bytes(helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString())


class _Graph:
    """Each method adds to the graph, and returns the name of the result."""

    def __init__(self, tensors: dict[str, LocalTensor], epsilon: float) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._tensors, self._epsilon = tensors, epsilon

    def constant(self, values: Any) -> str:
        self.constants.append(numpy_helper.from_array(values, name := f"constant{len(self.constants)}"))
        return name

    def node(self, operator: str, *inputs: str, domain: str = _FUSED, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def linear(self, name: str, states: str) -> str:
        weights, bias = (numbers(self._tensors[f"{name}.{part}"]) for part in ("weight", "bias"))
        scales = np.abs(weights).max(1).clip(1e-12) / _MAX_WEIGHT
        matrix = self.constant((weights.T / scales).round().astype(np.int8))
        return self.node("DynamicQuantizeMatMul", states, matrix, self.constant(scales), "", self.constant(bias))

    def add_and_norm(self, name: str, states: str, earlier: str) -> str:
        norm = (self.constant(numbers(self._tensors[f"{name}.LayerNorm.{part}"])) for part in ("weight", "bias"))
        added = self.node("Add", states, earlier, domain="")
        return self.node("LayerNormalization", added, *norm, domain="", epsilon=self._epsilon)
