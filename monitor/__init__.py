"""Label Arabic headlines with the emotion they evoke.

>>> from monitor import Classifier
>>> Classifier().classify("مقتل عشرة أشخاص في انهيار مبنى").emotion
'sadness'
"""

import os
from typing import TYPE_CHECKING

# ONNX Runtime sends telemetry to Microsoft and writes a device id, unless this is set before it is
# imported. Every command and the Python API pass through this file first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from monitor.emotion.classifier import Classifier, Prediction

__all__ = ["Classifier", "Prediction"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that commands which label nothing do not wait for ONNX Runtime.
    if name in __all__:
        from monitor.emotion import classifier

        return getattr(classifier, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
