"""A model as one ONNX file: written for serving, and read back for fine-tuning."""

import copy
import hashlib
import json
import logging
import warnings
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from monitor.emotion.classifier import Classifier
from monitor.emotion.decision import Decision
from monitor.emotion.features import FEATURES_VERSION, VIEWS
from monitor.emotion.subjects import CorrectedSubjects
from monitor.files.output import write_whole
from monitor.learn.model import Model
from monitor.learn.network import Shape, TwoLevelCNN, WordTable

OPSET = 18
ML_DOMAIN, ML_OPSET = "ai.onnx.ml", 2
INT8_LIMIT = 127
VERSION_LENGTH = 12


class _Int8Table(nn.Module):
    """A word table in a quarter of the space. Integer sums do not depend on their order."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        scale = vectors.abs().amax(0) / INT8_LIMIT
        self.scale = nn.Buffer(scale)
        self.steps = nn.Buffer((vectors / scale).round().to(torch.int8))

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.embedding(rows, self.steps).float().sum(2) * self.scale


class _Served(nn.Module):
    def __init__(self, network: TwoLevelCNN) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)
        self.network.table = _Int8Table(network.get_parameter("table.vectors").detach())

    def forward(self, rows: Tensor) -> tuple[Tensor, ...]:
        return tuple(logits.softmax(1) for logits in self.network(rows))


def save_model(model: Model, path: Path) -> None:
    graph = _export(model.network)
    _look_keys_up(graph, model)
    metadata = {
        "features": FEATURES_VERSION,
        "shape": json.dumps(asdict(model.network.shape)),
        "decision": json.dumps(asdict(model.decision)),
        "subjects": json.dumps(model.subjects.names),
    }
    helper.set_model_props(graph, metadata)
    digest = hashlib.sha256(graph.SerializeToString()).hexdigest()
    helper.set_model_props(graph, metadata | {"version": digest[:VERSION_LENGTH]})
    write_whole(path, graph.SerializeToString())


def _export(network: TwoLevelCNN) -> onnx.ModelProto:
    # The exporter remarks on torch's own internals and on libraries that we do not use.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Served(network).eval(),
            (torch.zeros(4, 9, VIEWS, dtype=torch.int64),),
            input_names=["rows"],
            output_names=["probabilities", "relu_alone", "shifted_relu_alone"],
            dynamic_shapes=({0: "texts", 1: "words"},),
            opset_version=OPSET,
            dynamo=True,
            # Optimising merges and renames weights. ONNX Runtime optimises on loading anyway.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    exported: onnx.ModelProto = program.model_proto
    # Each part's metadata holds stack traces, with the paths of the machine that trained the model.
    graph = exported.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    return exported


def _look_keys_up(exported: onnx.ModelProto, model: Model) -> None:
    """Put the vocabulary in front of the network, so that the file takes keys rather than rows."""
    look_up = helper.make_node(
        "LabelEncoder",
        ["keys"],
        ["rows"],
        domain=ML_DOMAIN,
        keys_int64s=model.vocabulary.tolist(),
        values_int64s=range(1, len(model.vocabulary) + 1),
        default_int64=0,
    )
    exported.graph.node.insert(0, look_up)
    exported.graph.input[0].name = "keys"
    exported.opset_import.append(helper.make_opsetid(ML_DOMAIN, ML_OPSET))


def load_model(path: Path) -> Model:
    Classifier(path)  # Refuses, in plain words, a file that is not one of ours.
    exported = onnx.load(path, format="protobuf")
    metadata = {entry.key: entry.value for entry in exported.metadata_props}
    weights = {
        tensor.name.removeprefix("network."): torch.tensor(numpy_helper.to_array(tensor))
        for tensor in exported.graph.initializer
    }
    weights["table.vectors"] = weights["table.steps"] * weights["table.scale"]
    shape = Shape(**json.loads(metadata["shape"]))
    network = TwoLevelCNN(shape, WordTable(weights["table.vectors"]))
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    vocabulary = helper.get_node_attr_value(exported.graph.node[0], "keys_int64s")
    decision = Decision(**json.loads(metadata["decision"]))
    subjects = CorrectedSubjects(json.loads(metadata.get("subjects", "[]")))
    return Model(np.array(vocabulary), network, decision, subjects)
